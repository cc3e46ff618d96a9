// The conversation as it happens: a block for each turn, with a line for each step.

import { $, icon, make, write } from "./dom.js";
import { on, participant, viewOnly, watch } from "./link.js";
import { showRequests } from "./requests.js";

const MOST_TURNS = 100;
const STAGES = {
  heard: "Words recognised", asked: "Model asked", first_token: "First token",
  first_sound: "First sound", first_action: "First action", done: "Done",
};
const ENDINGS = { interrupted: "Interrupted", stopped: "Stopped", failed: "Failed" };

const [scroller, transcript] = [$("scroller"), $("transcript")];
const turns = new Map();
const seconds = (t) => `${t.toFixed(t < 1 ? 2 : 1)} s`;
const call = ({ name, args, labels = args }) => `${name}(${labels.join(", ")})`;

// It follows the newest line, unless the reader has scrolled back.
let following = true;
let lastTop = 0;
scroller.onscroll = () => {
  const { scrollHeight, scrollTop, clientHeight } = scroller;
  // Our own scrolling is reported late, when more lines may have come. Only a reader scrolls up.
  if (viewOnly || scrollHeight - scrollTop - clientHeight < 20) following = true;
  else if (scrollTop < lastTop) following = false;
  lastTop = scrollTop;
};
function follow() {
  if (!following) return;
  scroller.scrollTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
}
const resizes = new ResizeObserver(follow);
for (const element of scroller.children) resizes.observe(element);
resizes.observe(scroller);

function step(kind, state, text, note = "") {
  const mark = { running: "dots", ok: "check", failed: "cross", cut: "cut" }[state];
  return make(`li.step.${kind}.${state}`,
    make("span.kind", kind),
    make("div", make("span.text", text), note && make("span.note", note)),
    mark && make("span.state", { role: "img", "aria-label": state }, icon(mark)));
}

// A step that has ended takes the place of the line that showed it running.
function settle(steps, kind, line) {
  const running = steps.querySelector(`.${kind}.running`);
  if (running) running.replaceWith(line);
  else steps.append(line);
}

function timing({ turn, t, timings = {} }) {
  const stages = Object.entries({ ...timings, done: t }).sort((a, b) => a[1] - b[1]);
  const rows = stages.map(([stage, at], i) => {
    const from = stages[i - 1]?.[1] ?? 0;
    const bar = make("i", { "data-stage": stage });
    Object.assign(bar.style, { marginLeft: `${(100 * from) / (t || 1)}%`, width: `${(100 * (at - from)) / (t || 1)}%` });
    return make("li", make("span", STAGES[stage] ?? stage), make("span.track", bar), make("span", seconds(at)));
  });
  const [first] = stages.filter(([stage]) => ["first_sound", "first_action", "done"].includes(stage));
  const asked = "asked" in timings;
  return make("details.timing",
    make("summary", icon("clock"), `${STAGES[first[0]]} after ${seconds(first[1])}`),
    make("ol", ...rows),
    asked && make("button.link", { onclick: () => showRequests(turn) }, "Show what the model was sent"));
}

function show(message, steps) {
  const add = (...line) => steps.append(step(...line));
  switch (message.step ? `${message.step} begun` : message.event) {
    case "heard":
      following = true;
      return steps.append(make("li.heard", message.text));
    case "say begun": {
      const earlier = steps.querySelector(".say.running .text"); // A sentence may come in clauses.
      return settle(steps, "say", step("say", "running", `${earlier?.textContent ?? ""} ${message.text}`.trim()));
    }
    case "say":
      return settle(steps, "say", step("say", message.cut ? "cut" : "ok", message.text, message.cut && "Cut off"));
    case "action begun":
      return add("action", "running", call(message));
    case "action":
      return settle(steps, "action", step("action", message.ok ? "ok" : "failed", call(message), message.message));
    case "thought":
      return add("thought", "ok", message.text);
    case "rejected":
      return add("rejected", "failed", message.text, message.reason);
    case "error":
      return add("error", "failed", message.text);
    case "done":
      for (const line of steps.querySelectorAll(".running")) line.remove();
      if (message.reason in ENDINGS) steps.append(make("li.ending", ENDINGS[message.reason]));
      if (!viewOnly && !participant) steps.append(make("li", timing(message)));
  }
}

on("turn", (message) => {
  if (!turns.has(message.turn)) {
    if (message.event === "done" && message.reason !== "failed") return; // nothing of it is shown
    turns.set(message.turn, transcript.appendChild(make("ol.turn")));
  }
  show(message, turns.get(message.turn));
  if (turns.size > MOST_TURNS) {
    const [[number, oldest]] = turns;
    oldest.remove();
    turns.delete(number);
  }
});

for (const name of ["opened", "clear"]) { // On opening, the recent turns come again.
  on(name, () => {
    turns.clear();
    transcript.replaceChildren();
  });
}

// Unlike a whole utterance, these words have not been through the persona's filter.
watch("partial", ({ partial }) => write($("partial"), viewOnly ? partial && "…" : partial));
