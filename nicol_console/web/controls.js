// The header's buttons.

import { $ } from "./dom.js";
import { attempt, state, watch } from "./link.js";
import * as voice from "./voice.js";

$("enable").onclick = () => attempt("POST", "enable", { enabled: true });
$("reset").onclick = () => attempt("POST", "reset", { ...state.conversation, persona: state.persona_source });
watch("body", ({ body }) => { $("enable").hidden = !body.disabled; });

for (const what of ["microphone", "voice"]) {
  const button = $(`mute-${what}`);
  button.onclick = () => attempt("POST", "mute", { [what]: !state.muted?.[what] });
  watch("muted", ({ muted }) => button.setAttribute("aria-pressed", muted[what]));
}
watch("muted", ({ muted }) => muted.voice && voice.silence());
