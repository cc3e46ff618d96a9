// The two ways to the robot: its HTTP API, and a WebSocket that mends itself.

import { notify } from "./dom.js";

const MAX_UNSENT = 200_000; // bytes; about two seconds of sound
const PING = 4000; // ms
const MOST_UNANSWERED = 3;

export const viewOnly = location.pathname === "/view";
export const participant = location.pathname === "/participant";
export const state = { connected: false };

const watchers = [];
const handlers = new Map();
let socket = null;

// Calls `show(state, changes)` whenever one of the keys changes.
export function watch(keys, show) {
  watchers.push([keys.split(" "), show]);
}

// By a message's `event`, or the four letters before binary data. "turn" gets those of a turn.
export function on(name, handle) {
  handlers.set(name, [...(handlers.get(name) ?? []), handle]);
}

export function send(message, mostUnsent = MAX_UNSENT) {
  if (socket?.readyState !== WebSocket.OPEN || (viewOnly && message !== "ping")) return;
  if (typeof message === "string" || socket.bufferedAmount < mostUnsent) socket.send(message);
}

export async function api(method, route, body) {
  let response;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch(`${participant ? "/participant" : ""}/api/${route}`, { method, headers, body: JSON.stringify(body) });
  } catch {
    throw new Error("The robot cannot be reached.");
  }
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  throw Object.assign(new Error(answer.error ?? `The robot answered ${response.status}.`), { status: response.status });
}

// Like `api`, but it shows a refusal, and then gives null.
export function attempt(...request) {
  return api(...request).catch((error) => notify(error.message) ?? null);
}

function change(changes) {
  Object.assign(state, changes);
  for (const [keys, show] of watchers) if (keys.some((key) => key in changes)) show(state, changes);
}

function tell(name, message) {
  for (const handle of handlers.get(name) ?? []) handle(message);
}

function receive(data) {
  if (typeof data !== "string") return tell(new TextDecoder().decode(data.slice(0, 4)), data.slice(4));
  const message = JSON.parse(data);
  if (message.event === "state") return change({ ...message.changes, ...(!state.connected && { connected: true }) });
  tell("turn" in message ? "turn" : message.event, message);
}

export function connect() {
  const own = (socket = new WebSocket(`${location.origin.replace("http", "ws")}${location.pathname.replace(/\/$/, "")}/live`));
  let unanswered = 0;
  // A tablet that has slept or changed its network is told of no loss.
  const pinging = setInterval(() => (++unanswered > MOST_UNANSWERED ? lose() : send("ping")), PING);
  async function lose() {
    clearInterval(pinging);
    own.onclose = own.onmessage = null;
    own.close();
    change({ connected: false, activity: "idle", partial: "", voice_here: false });
    setTimeout(connect, 1000);
    const refusal = await api("GET", "state").then(() => "", (error) => (error.status ? error.message : ""));
    if (!state.connected) change({ refusal });
  }
  own.binaryType = "arraybuffer";
  own.onopen = () => tell("opened");
  own.onclose = lose;
  own.onmessage = ({ data }) => {
    unanswered = 0;
    receive(data);
  };
}
