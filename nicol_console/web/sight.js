// Teaching objects, and editing the vocabulary.

import { $, fill, icon, make, notify, write } from "./dom.js";
import { attempt, watch } from "./link.js";

const removable = (name, verb, onclick) =>
  make("li.chip", name, make("button", { "aria-label": `${verb} ${name}`, onclick }, icon("cross")));

function choose(id) {
  $("pupil").value = id;
  for (const box of $("sight").querySelectorAll(".box")) box.classList.toggle("chosen", box.dataset.id === id);
}

$("sight").querySelector(".boxes").onclick = ({ target }) => {
  const box = target.closest(".box");
  if (!box) return;
  choose(box.dataset.id);
  $("lesson").focus();
};
$("pupil").onchange = () => choose($("pupil").value);

watch("objects unnamed boxes", ({ objects = [], unnamed = [] }) => {
  const chosen = $("pupil").value;
  const colour = ({ attributes }) => attributes.find((each) => each.startsWith("colour: "))?.slice(8) ?? "";
  const options = [["", "Choose…"], ...[...unnamed, ...objects].map((each) => [each.id, each.name || `Unnamed ${colour(each)} object`])];
  fill($("pupil"), options, ([value, text]) => make("option", { value }, text));
  choose(options.some(([id]) => id === chosen) ? chosen : "");
});

$("teach").onsubmit = async (event) => {
  event.preventDefault();
  const [name, button] = [$("lesson").value.trim(), $("teach").querySelector("button")];
  if (button.getAttribute("aria-busy") === "true") return;
  button.setAttribute("aria-busy", true);
  if (await attempt("POST", "taught", { name, id: $("pupil").value })) {
    notify(`It has learned “${name}”.`, "good");
    $("lesson").value = "";
    choose("");
  }
  button.setAttribute("aria-busy", false);
};

watch("taught", ({ taught }) => fill($("taught"), taught, (name) =>
  removable(name, "Forget", () => attempt("DELETE", `taught/${encodeURIComponent(name)}`))));

// Each change starts from the robot's list, which another page may have changed, and waits its turn.
let changing = Promise.resolve();
function changeVocabulary(change) {
  changing = changing.then(async () => {
    const names = (await attempt("GET", "vocabulary"))?.vocabulary;
    const changed = names && change && [...new Set(change(names))];
    const done = changed && (await attempt("PUT", "vocabulary", { vocabulary: changed }));
    if (names) showVocabulary(done ? changed : names);
    return done;
  });
  return changing;
}

function showVocabulary(names) {
  write($("word-count"), `${names.length} names`);
  fill($("vocabulary"), names, (name) => removable(name, "Remove", () => {
    $("word").focus({ preventScroll: true });
    changeVocabulary((all) => all.filter((each) => each !== name));
  }));
}

$("words").onsubmit = async (event) => {
  event.preventDefault();
  const added = $("word").value.split(",").map((name) => name.trim()).filter(Boolean);
  if (await changeVocabulary((names) => [...added, ...names])) $("word").value = "";
};
$("tab-sight").addEventListener("click", () => changeVocabulary());
// A restart of the robot or of its sight brings the profile's names back.
watch("connected ready health", ({ connected, ready }) => connected && ready && !$("sight").hidden && changeVocabulary());
