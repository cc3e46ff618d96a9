// What the robot remembers.

import { $, fill, make, notify } from "./dom.js";
import { api, attempt, on, watch } from "./link.js";

const CONFIRM = 5000; // ms
const DOUBLE_CLICK = 600; // ms
const MOST_SHOWN = 200;

async function show() {
  if ($("system").hidden) return;
  const { memory = [] } = await api("GET", "memory").catch(() => ({}));
  fill($("memories"), memory.slice(-MOST_SHOWN).reverse(), ({ text, time }) => {
    const when = new Date(time);
    return make("li", make("span", text), make("small", when.toLocaleString([], { dateStyle: "short", timeStyle: "short" })));
  });
}

// A dialog would cover the stop button, and take its key.
let asking = null;
let askedAt = 0;
function ask(sure) {
  clearTimeout(asking);
  asking = sure ? setTimeout(ask, CONFIRM) : null;
  $("erase").textContent = sure ? "Press again to erase" : "Erase all";
}

$("erase").onclick = async ({ detail, timeStamp }) => {
  if (!asking) {
    askedAt = timeStamp;
    return ask(true);
  }
  if (detail > 1 || timeStamp - askedAt < DOUBLE_CLICK) return;
  ask(false);
  if (await attempt("DELETE", "memory")) notify("The memory is erased.", "good");
  show();
};
$("tab-system").addEventListener("click", () => setTimeout(show));
$("erase").onkeydown = (event) => { if (event.repeat) event.preventDefault(); }; // A held key is one press.
watch("connected ready", ({ connected, ready }) => connected && ready && show());
on("clear", show);
on("turn", ({ event }) => event === "done" && show());
