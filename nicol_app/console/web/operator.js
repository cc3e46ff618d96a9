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

function field({ name, objects, choices, number }, labels) {
  const label = { "aria-label": name, name, required: "" };
  if (!objects && !choices.length) return make("input", label, { placeholder: name }, number && { type: "number", step: "any" });
  return make("select", label, ...[...(objects ? labels : []), ...choices].map((word) => make("option", word)));
}

function showArguments({ skills = [], labels = [] }) {
  const skill = skills.find(({ name }) => name === $("skill").value);
  const before = new FormData($("trigger"));
  $("skill").title = skill?.description ?? "";
  fill($("arguments"), (skill?.parameters ?? []).map((each) => [each, each.objects && labels]), ([each, names]) => {
    const [made, value] = [field(each, names), before.get(each.name)];
    if (value && (!made.options || [...made.options].some((option) => option.value === value))) made.value = value;
    return made;
  });
}

watch("skills labels", (state) => {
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
