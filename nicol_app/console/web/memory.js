// What the robot remembers.

import { $, fill, make, notify } from "./dom.js";
import { api, attempt, on } from "./link.js";

const CONFIRM = 5000; // ms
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
function ask(sure) {
  clearTimeout(asking);
  asking = sure ? setTimeout(ask, CONFIRM) : null;
  $("erase").textContent = sure ? "Press again to erase" : "Erase all";
}

$("erase").onclick = async () => {
  if (!asking) return ask(true);
  ask(false);
  if (await attempt("DELETE", "memory")) notify("The memory is erased.", "good");
  show();
};
$("tab-system").addEventListener("click", () => setTimeout(show));
on("clear", show);
on("turn", ({ event }) => event === "done" && show());
