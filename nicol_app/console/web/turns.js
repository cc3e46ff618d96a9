// A browser has six connections to a host. Turns go one by one, so that other requests find one.

import { $, make } from "./dom.js";
import { attempt, on } from "./link.js";

let sending = Promise.resolve();
let round = 0;

// Resolves to whether the robot has taken it.
export function queueTurn(route, text) {
  const [queued, waiting] = [round, $("waiting").appendChild(make("li.heard", text))];
  sending = sending.then(async () => {
    waiting.remove();
    return queued === round && Boolean(await attempt("POST", route, { text }));
  });
  return sending;
}

export function dropTurns() {
  round += 1;
  $("waiting").replaceChildren();
}

on("clear", dropTurns);
on("turn", ({ reason }) => reason === "stopped" && dropTurns());

// What the robot does not take goes back into the field.
export function sendFrom(field, route) {
  field.form.onsubmit = async (event) => {
    event.preventDefault();
    const text = field.value.trim();
    if (!text) return;
    field.value = "";
    if (!(await queueTurn(route, text))) field.value ||= text;
  };
}
