// Typing, and the suggestions for a first visit.

import { $, fill, make } from "./dom.js";
import { watch } from "./link.js";
import { queueTurn, sendFrom } from "./turns.js";

sendFrom($("text"), "say");

// The suggestions vanish with the first turn, and would take the focus with them.
function suggest(text) {
  const typable = !$("user").hidden && !matchMedia("(pointer: coarse)").matches; // No keyboard is to pop up.
  $(typable ? "text" : "scroller").focus();
  queueTurn("say", text);
}

watch("suggestions objects ready", ({ suggestions = [], objects = [], ready }) => {
  const names = [...new Set(objects.map(({ name }) => name))].sort();
  let used = 0;
  const texts = suggestions
    .filter((text) => names.length || !text.includes("{object}"))
    .map((text) => text.replaceAll("{object}", () => names[used++ % names.length]));
  fill($("suggestions"), texts, (text) => make("button.chip", { onclick: () => suggest(text) }, text));
  $("suggestions").disabled = !ready;
});
