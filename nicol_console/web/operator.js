// For rehearsals and Wizard-of-Oz studies: the operator writes the reply, or triggers a skill.

import { $, fill, make } from "./dom.js";
import { attempt, watch } from "./link.js";
import { queueTurn, sendFrom } from "./turns.js";

sendFrom($("reply"), "reply");
$("operated").onclick = (event) => {
  event.preventDefault(); // It shows what the robot says it is.
  attempt("POST", "operator", { enabled: event.target.checked });
};
watch("operator", ({ operator }) => {
  $("operated").checked = operator;
  $("tab-operator").classList.toggle("flagged", operator);
});

function field({ name, objects, choices, number }, targets) {
  const label = { "aria-label": name, name, required: "" };
  if (!objects && !choices.length) return make("input", label, { placeholder: name }, number && { type: "number", step: "any" });
  const options = [...(objects ? targets : []), ...choices.map((word) => [word, word])];
  return make("select", label, ...options.map(([value, text]) => make("option", { value }, text)));
}

let [shownSkill, chosenByHand] = [undefined, false];
$("arguments").onchange = () => { chosenByHand = true; };

function showArguments({ skills = [], targets = [] }) {
  const skill = skills.find(({ name }) => name === $("skill").value);
  const before = new FormData($("trigger"));
  const sameSkill = shownSkill === skill?.name && chosenByHand;
  if (shownSkill !== skill?.name) [shownSkill, chosenByHand] = [skill?.name, false];
  $("skill").title = skill?.description ?? "";
  fill($("arguments"), (skill?.parameters ?? []).map((each) => [each, each.objects && targets]), ([each, names]) => {
    const [made, value] = [field(each, names), before.get(each.name)];
    // If the chosen object is gone, nothing is chosen: Run must not fall to another one.
    if (before.has(each.name) || sameSkill) made.value = value ?? "";
    if (made.options && made.selectedIndex < 0 && !sameSkill) made.selectedIndex = 0;
    return made;
  });
}

watch("skills targets", (state) => {
  const chosen = $("skill").value;
  const names = (state.skills ?? []).map(({ name }) => name);
  fill($("skill"), names, (name) => make("option", name));
  if (names.includes(chosen)) $("skill").value = chosen;
  showArguments(state);
  $("skill").onchange = () => showArguments(state);
});

const tag = () => `<${$("skill").value}(${[...$("arguments").children].map(({ value }) => value).join(", ")})>`;

$("trigger").onsubmit = (event) => {
  event.preventDefault();
  queueTurn("reply", tag());
};
$("insert").onclick = () => {
  const reply = $("reply");
  if (!$("trigger").reportValidity()) return;
  reply.setRangeText(`${tag()} `, reply.selectionStart, reply.selectionEnd, "end");
  reply.focus();
};
