// Starts a participant's conversation, and fetches the table of results.

import { $, fill, make, notify, write } from "./dom.js";
import { attempt, state, watch } from "./link.js";

const form = $("next");
const start = form.querySelector("button");

watch("conversation personas", ({ conversation, personas = [] }) => {
  const { participant, condition, persona } = conversation;
  const before = form.elements.persona.value || persona;
  fill(form.elements.persona, personas, (name) => make("option", name));
  if (personas.includes(before)) form.elements.persona.value = before;
  write($("session"), [participant, condition, persona].filter(Boolean).join(" · "));
  $("session").hidden = !participant && !condition;
});
watch("operator", ({ operator }) => { form.elements.answers.value = operator ? "wizard" : "model"; });
watch("logging", ({ logging }) => {
  $("export").disabled = !logging;
  write($("log-state"), logging ? "Each conversation is logged. The table has a row for each turn." : "Nothing is logged. Start the robot with --log DIR.");
  $("log-state").classList.toggle("warn", !logging);
});

form.onsubmit = async (event) => {
  event.preventDefault();
  if (start.getAttribute("aria-busy") === "true") return;
  const { answers, ...conversation } = Object.fromEntries(new FormData(form));
  start.setAttribute("aria-busy", true);
  write(start, "Reading the persona…");
  const wizard = answers === "wizard";
  // The model must not answer a wizard's participant, not even for a moment.
  const silenced = !wizard || (await attempt("POST", "operator", { enabled: true }));
  if (silenced && (await attempt("POST", "reset", conversation))) {
    if (state.operator && !wizard) await attempt("POST", "operator", { enabled: false });
    $(wizard ? "tab-operator" : "tab-talk").click();
    notify("The conversation has begun.", "good");
  }
  start.setAttribute("aria-busy", false);
  write(start, "Start");
};

$("export").onclick = async () => {
  const response = await fetch("/api/study.csv").catch(() => null);
  if (!response?.ok) return notify((await response?.json())?.error ?? "The robot cannot be reached.");
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: "study.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};
