// The browser's microphone, speakers and camera. One page at a time has each.

import { Camera } from "./camera.js";
import { $, notify } from "./dom.js";
import { on, send, state, watch } from "./link.js";
import { Microphone } from "./microphone.js";
import { TalkButton } from "./talk.js";
import * as voice from "./voice.js";

const MAX_UNSENT_FRAMES = 20_000; // bytes; a frame is dropped long before it could crowd out the microphone

const microphone = new Microphone($("microphone"), notify, voice.context, send);
const camera = new Camera($("camera"), $("self"), notify, (message) => send(message, MAX_UNSENT_FRAMES));
const talk = new TalkButton($("talk"), (held) => microphone.hold(held));
let speaker = false;

// Of the open pages, the robot speaks through the one that listens, or else last said "used".
const claim = () => voice.context.state === "running" && send("used");
function showSound() {
  const silent = voice.context.state !== "running";
  $("sound").hidden = !speaker || !state.connected || (state.voice_here && !silent);
  $("sound").disabled = Boolean(state.participant_page);
  const elsewhere = state.participant_page ? "The participant has the sound" : "Another tab has the sound. Take it";
  $("sound").lastChild.textContent = state.voice_here ? "Turn sound on" : elsewhere;
}
for (const type of ["click", "keydown"]) addEventListener(type, () => voice.context.resume().then(claim));
for (const listener of [showSound, claim]) voice.context.addEventListener("statechange", listener);
$("sound").onclick = () => state.voice_here || voice.context.resume().then(() => send("take"));
watch("voice_here connected participant_page", () => {
  showSound();
  if (!state.voice_here) voice.silence();
});

on("jobs", (jobs) => {
  speaker = jobs.speaker;
  camera.offer(jobs.camera);
  microphone.offer(jobs.microphone, !jobs.push_to_talk);
  talk.offer(jobs.microphone || jobs.push_to_talk);
  claim();
});
watch("engaged_only", ({ engaged_only }) => { microphone.keepsLevels = engaged_only; });
on("microphone_taken", () => microphone.stop("Another page has taken the microphone."));
on("camera_taken", () => camera.stop("Another page has taken the camera."));
on("silence", voice.silence);
on("PCM ", (data) => voice.play(new DataView(data).getUint32(0, true), new Int16Array(data, 4)));
