// Exactly what the language model was sent in one turn.

import { $, make } from "./dom.js";
import { attempt, on } from "./link.js";

function request({ messages = [], ...options }, index, all) {
  const last = messages.at(-1);
  const block = (name, text) => make("div.message", { "data-role": name }, make("b", name), make("pre", text));
  const blocks = messages.map(({ role, content }) => block(role, content));
  const { grammar, ...rest } = options;
  return make("details.request", index === all.length - 1 && { open: "" },
    make("summary", `Request ${index + 1} of ${all.length}`, make("small", last?.content ?? "")),
    blocks.length > 3 ? make("details", make("summary", `${blocks.length - 1} earlier messages`), ...blocks.slice(0, -1)) : make("div", ...blocks.slice(0, -1)),
    blocks.at(-1),
    grammar && block("grammar", grammar),
    block("options", JSON.stringify(rest)));
}

export async function showRequests(turn) {
  const answer = await attempt("GET", `turns/${turn}/requests`);
  if (!answer) return;
  const json = make("a", { href: `/api/turns/${turn}/requests`, target: "_blank" }, "As JSON");
  $("requests").replaceChildren(
    make("header", make("h2", `What the model was sent in turn ${turn}`), json), ...answer.requests.map(request));
  $("tab-requests").hidden = false;
  $("tab-requests").click();
  $("tab-requests").focus();
}

on("clear", () => {
  if (!$("tab-requests")) return;
  if ($("tab-requests").getAttribute("aria-selected") === "true") $("tab-robot").click();
  $("tab-requests").hidden = true;
  $("requests").replaceChildren();
});
