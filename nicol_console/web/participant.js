// The page of someone who talks with the robot: its picture, the words both ways, and the stop.

import { $, notify, write } from "./dom.js";
import { connect, on, state, watch } from "./link.js";
import { sendFrom } from "./turns.js";
import "./devices.js";
import "./header.js";
import "./pictures.js";
import "./stop.js";
import "./transcript.js";

const ACTIVITIES = { listening: "Listening", thinking: "Thinking", speaking: "Speaking", acting: "Moving" };
const LONGEST_THOUGHT = 60_000; // ms

let stage = null;
let loading = false;
let awaiting = null; // a timer, from the participant's words until an answer begins

function describe({ connected, refusal, ready, muted }, activity) {
  if (!connected) return [refusal ? "No access" : "Reconnecting", "bad"];
  if (!ready) return ["One moment", "warn"];
  if (activity in ACTIVITIES) return [ACTIVITIES[activity], "busy"];
  return muted?.microphone ? ["Not listening", "warn"] : ["Ready", "good"];
}

function showStatus() {
  const activity = awaiting && state.activity === "idle" ? "thinking" : state.activity;
  const [word, kind] = describe(state, activity);
  write($("status"), word);
  $("status").className = kind;
  stage?.update({ activity });
}

function awaitAnswer(waits) {
  clearTimeout(awaiting);
  awaiting = waits ? setTimeout(awaitAnswer, LONGEST_THOUGHT, false) : null;
  showStatus();
}

on("turn", ({ event, step }) => event !== "done" && awaitAnswer(event === "heard" && !step));
for (const name of ["opened", "clear"]) on(name, () => awaitAnswer(false));
$("stop").addEventListener("click", () => awaitAnswer(false));
watch("activity", ({ activity }) => activity === "acting" && awaitAnswer(false));
watch("connected refusal ready muted activity", showStatus);

watch("avatar", async ({ avatar }) => {
  document.body.classList.toggle("avatar", avatar);
  if (avatar || loading) return;
  loading = true;
  const { Stage } = await import("./stage/stage.js");
  stage = new Stage($("stage"), { editable: false, onNotice: notify });
  stage.update(state);
  watch("joints expression objects truth user", (_, { activity, ...changes }) => stage.update(changes));
});

sendFrom($("text"), "say");
connect();
