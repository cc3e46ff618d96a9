// The header's buttons.

import { $ } from "./dom.js";
import { attempt, send, state, watch } from "./link.js";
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
$("enable").onclick = () => attempt("POST", "enable", { enabled: true });
$("reset").onclick = () => attempt("POST", "reset");
watch("body", ({ body }) => { $("enable").hidden = !body.disabled; });

for (const what of ["microphone", "voice"]) {
  const button = $(`mute-${what}`);
  button.onclick = () => attempt("POST", "mute", { [what]: !state.muted?.[what] });
  watch("muted", ({ muted }) => button.setAttribute("aria-pressed", muted[what]));
}
watch("muted", ({ muted }) => muted.voice && voice.silence());
