// Each list of tabs shows one of its panels. The arrow keys move along it.

import { $ } from "./dom.js";

for (const list of document.querySelectorAll("[role=tablist]")) {
  const tabs = [...list.children];
  for (const tab of tabs) {
    tab.addEventListener("click", () => {
      for (const each of tabs) {
        each.setAttribute("aria-selected", each === tab);
        each.tabIndex = each === tab ? 0 : -1;
        $(each.getAttribute("aria-controls")).hidden = each !== tab;
      }
    });
  }
  list.onkeydown = ({ key, target }) => {
    const [shown, way] = [tabs.filter((tab) => tab.offsetParent), { ArrowLeft: -1, ArrowRight: 1 }[key]];
    if (!way) return;
    const next = shown.at((shown.indexOf(target) + way) % shown.length);
    next.click();
    next.focus();
  };
}
