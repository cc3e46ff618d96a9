export function element(tag, className, textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}
