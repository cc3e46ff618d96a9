// The stop button, and its key.

import { $ } from "./dom.js";
import { attempt, send } from "./link.js";
import { dropTurns } from "./turns.js";
import * as voice from "./voice.js";

const HELD_UP = 150; // ms

// Several tabs can take up all the browser's connections, so a slow stop also goes the other way.
async function stop() {
  dropTurns();
  voice.silence();
  const again = setTimeout(() => send("stop"), HELD_UP);
  $("stop").animate({ filter: ["brightness(1.7)", "none"] }, 300);
  if (await attempt("POST", "stop")) clearTimeout(again);
}

$("stop").onclick = stop;
addEventListener("keydown", ({ key, repeat }) => key === "Escape" && !repeat && stop(), { capture: true });
