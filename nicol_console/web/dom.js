// Text only ever reaches the page as text nodes.

export const $ = (id) => document.getElementById(id);

// `kind` is a tag with classes, such as "li.step.say". A plain object sets attributes and handlers.
export function make(kind, ...parts) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (tag === "button") element.type = "button";
  for (const part of parts) {
    if (part?.constructor !== Object) {
      if (part) element.append(part);
      continue;
    }
    for (const [name, value] of Object.entries(part)) {
      if (name.startsWith("on")) element[name] = value;
      else element.setAttribute(name, value);
    }
  }
  return element;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#i-${name}`);
  svg.setAttribute("aria-hidden", true);
  svg.classList.add("icon");
  svg.append(use);
  return svg;
}

// A live region is read out again even if its text stays the same.
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Leaves the children, and so the focus, alone unless `data` has changed.
const drawn = new WeakMap();
export function fill(element, data, draw) {
  const key = JSON.stringify(data);
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  element.replaceChildren(...data.map(draw));
}

let noticeTimer;
export function notify(text, kind = "bad") {
  Object.assign($("notice"), { textContent: text, className: kind });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => $("notice").replaceChildren(), 4000 + 60 * text.length);
}
