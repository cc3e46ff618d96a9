// A browser has six connections to a host. Turns go one by one, so that other requests find one.

import { $, fill, make } from "./dom.js";
import { attempt, on, state, watch } from "./link.js";

const SHOWN_WITHIN = 2000; // ms

let sending = Promise.resolve();
let round = 0;

let unsent = []; // this page's own texts, until the robot shows them

// What waits in the robot's queue, from any page, and then what waits here.
function showWaiting() {
  const queued = state.typed ?? [];
  unsent = unsent.filter(({ text, sent }) => !(sent && queued.includes(text)));
  fill($("waiting"), [...queued, ...unsent.map(({ text }) => text)], (text) => make("li.heard", text));
}

function settle(done) {
  unsent = unsent.filter((entry) => !done(entry));
  showWaiting();
}

// Resolves to the robot's answer, or to null if it has not taken the text.
export function queueTurn(route, text) {
  const [queued, entry] = [round, { text, sent: false }];
  unsent.push(entry);
  showWaiting();
  sending = sending.then(async () => {
    entry.sent = true;
    if (route !== "say") settle((each) => each === entry); // An operator's steps show as they begin.
    const answer = queued === round ? await attempt("POST", route, { text }) : null;
    // A participant's page is answered before the text is shown.
    setTimeout(settle, answer?.ok ? SHOWN_WITHIN : 0, (each) => each === entry);
    return answer;
  });
  return sending;
}

export function dropTurns() {
  round += 1;
  settle(() => true);
}

watch("typed", showWaiting);
on("clear", dropTurns);
on("turn", ({ event }) => event === "heard" && settle(({ sent }) => sent));
on("turn", ({ reason }) => reason === "stopped" && dropTurns());

// What the robot does not take, or cannot carry out as an operator wrote it, goes back into the field.
export function sendFrom(field, route) {
  field.form.onsubmit = async (event) => {
    event.preventDefault();
    const text = field.value.trim();
    if (!text) return;
    field.value = "";
    const answer = await queueTurn(route, text);
    const refused = route === "reply" && answer?.some(({ event, ok }) => event === "rejected" || ok === false);
    if (!answer || (refused && answer.at(-1).reason === "finished")) field.value ||= text;
  };
}
