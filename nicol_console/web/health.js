// The status in the header, the progress of the start, faults, and the list of nodes.

import { $, fill, make, write } from "./dom.js";
import { viewOnly, watch } from "./link.js";

const ACTIVITIES = { listening: "Listening", thinking: "Thinking", speaking: "Speaking", acting: "Moving" };
const STATES = { ready: "Ready", starting: "Starting", down: "Not running" };

const list = (nodes) => new Intl.ListFormat("en").format(nodes.map(({ job }) => job.toLowerCase()));

// A word for the header, its colour, and perhaps a title and a text for the card.
function describe({ connected, refusal, health = [], body, activity, muted, operator, engaged_only, user }) {
  const those = (wanted) => health.filter((node) => node.state === wanted);
  const [down, starting] = [those("down"), those("starting")];
  if (!connected && refusal) return ["No access", "bad", "The robot refuses this page", refusal];
  if (!connected) {
    return ["Reconnecting", "bad", "No connection to the robot",
      "If it has been stopped, start it again in its terminal. This page reconnects by itself."];
  }
  if (down.length) {
    return ["Fault", "bad", `Not running: ${list(down)}`, viewOnly ? "The console says what to do." : down[0].note];
  }
  if (starting.length || !health.length) {
    return ["Starting", "warn", "Waking up", `${those("ready").length} of ${health.length} parts are ready. Loading ${list(starting)}…`];
  }
  if (activity in ACTIVITIES) return [ACTIVITIES[activity], "busy"];
  if (body.refusal) return [body.refusal, "warn"];
  if (muted.microphone) return ["Not listening", "warn"];
  if (operator && !viewOnly) return ["The operator answers", "warn"];
  if (engaged_only && !user) return ["Waiting for a visitor", "good"];
  return [body.dry_run ? "Ready for a dry run" : "Ready", "good"];
}

watch("connected refusal health body activity muted operator user", (state) => {
  const [word, kind, title = "", text = ""] = describe(state);
  write($("status"), word);
  $("status").className = kind;
  Object.assign($("card"), { hidden: !title, className: kind });
  write($("card-title"), title);
  write($("card-text"), text);
  const nodes = state.health ?? [];
  const value = nodes.filter((node) => node.state === "ready").length;
  Object.assign($("progress"), { hidden: word !== "Starting", max: nodes.length || 1, value });
});

if (!viewOnly) {
  watch("health", ({ health }) => {
    $("tab-system").classList.toggle("flagged", health.some(({ note }) => note));
    fill($("nodes"), health, ({ name, job, state, pid, note }) =>
      make(`li.${state === "ready" && note ? "warned" : state}`,
        make("strong", job), make("span", STATES[state] ?? state),
        make("small", pid ? `${name} · pid ${pid}` : name), note && make("p", note)));
  });
}
