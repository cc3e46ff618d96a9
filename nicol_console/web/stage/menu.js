// The menu of objects to add. Escape closes it, and still stops the robot.
import { element } from "./element.js";

const COLUMNS = 2;

export class AddMenu {
  root = element("div", "stage-add");
  button = element("button", "stage-button", "Add object");
  #list = element("div", "stage-menu");

  /** `props` are colours by name. */
  constructor(props, chosen) {
    const items = Object.entries(props).map(([name, rgb]) => {
      const item = Object.assign(element("button", "", name), { type: "button", tabIndex: -1 });
      item.setAttribute("role", "menuitem");
      item.style.setProperty("--swatch", `rgb(${rgb.map((part) => Math.round(255 * part))})`);
      item.addEventListener("click", () => {
        this.#show(false);
        chosen(name);
      });
      return item;
    });
    this.#list.append(...items);
    this.#list.setAttribute("role", "menu");
    this.#list.setAttribute("aria-label", "Objects to add");
    this.#list.addEventListener("keydown", (event) => {
      const at = items.indexOf(document.activeElement);
      const to = { ArrowLeft: at - 1, ArrowRight: at + 1, ArrowUp: at - COLUMNS, ArrowDown: at + COLUMNS, Home: 0, End: -1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      items.at(to % items.length).focus();
    });
    this.root.addEventListener("keydown", ({ key }) => key === "Escape" && this.#show(false));
    this.button.type = "button";
    this.button.setAttribute("aria-haspopup", "menu");
    this.button.addEventListener("click", () => this.#show(!this.open));
    // Safari gives a clicked button no focus, which would close the menu before the click.
    this.root.addEventListener("mousedown", (event) => event.preventDefault());
    this.root.addEventListener("focusout", ({ relatedTarget }) => this.root.contains(relatedTarget) || this.#mark(false));
    this.root.append(this.button, this.#list);
    this.#mark(false);
  }

  get open() {
    return !this.#list.hidden;
  }

  #show(open) {
    if (!open) this.button.focus();
    this.#mark(open);
    if (open) this.#list.firstChild.focus();
  }

  #mark(open) {
    this.#list.hidden = !open;
    this.button.setAttribute("aria-expanded", open);
  }
}
