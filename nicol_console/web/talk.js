// Push-to-talk: the button, or the space bar wherever that has no other use.

export class TalkButton {
  #button; #onHold;
  #holder = null; // "pointer", or the key
  #tabbedTo = null;

  constructor(button, onHold) {
    [this.#button, this.#onHold] = [button, onHold];
    button.onpointerdown = (event) => {
      if (event.button) return;
      button.setPointerCapture(event.pointerId);
      this.#hold("pointer");
    };
    button.onlostpointercapture = () => this.#holder === "pointer" && this.#hold(null);
    button.oncontextmenu = (event) => event.preventDefault(); // A long touch would open it.
    addEventListener("keydown", (event) => {
      if (!button.offsetParent || !this.#means(event)) return;
      event.preventDefault();
      if (!event.repeat) this.#hold(event.key);
    });
    addEventListener("keyup", (event) => this.#holder === event.key && this.#hold(null));
    addEventListener("focusin", ({ target }) => { this.#tabbedTo = target.matches(":focus-visible") ? target : null; });
    // The release would go to another window.
    for (const type of ["blur", "pagehide"]) addEventListener(type, () => this.#hold(null));
    document.addEventListener("visibilitychange", () => this.#hold(null));
  }

  // Told on each connection whether the robot wants a button.
  offer(offered) {
    this.#button.hidden = !offered;
    if (!offered) this.#hold(null);
    if (this.#holder) this.#onHold(true);
  }

  #means({ key, target }) {
    if (target === this.#button) return key === " " || key === "Enter";
    // A button that was clicked keeps the focus, but only one reached by Tab wants the space bar.
    if (key !== " " || target.matches("textarea, select") || (target.matches("input") && target.value)) return false;
    return !(target.matches("button, summary, [tabindex]") && target === this.#tabbedTo);
  }

  #hold(holder) {
    if (!holder && !this.#holder) return;
    this.#holder = holder;
    this.#button.setAttribute("aria-pressed", Boolean(holder));
    this.#onHold(Boolean(holder));
  }
}
