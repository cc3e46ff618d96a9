// The robot and its table in 3D. It draws only while something changes.
import { Editor } from "./editor.js";
import { Face } from "./face.js";
import { element } from "./element.js";
import { graphics, software } from "./graphics.js";
import { Props } from "./props.js";
import { Robot } from "./robot.js";
import { NOTICED, room, Visitor } from "./room.js";
import { film } from "./shapes.js";
import { Sightings } from "./sightings.js";
import { View } from "./view.js";

// Times are in ms.
const FRAME = { card: 1000 / 60, software: 1000 / 8 }; // the least between two frames
const SPARING = 400; // the same in software, while the user waits for an answer and touches nothing
const SMOOTHING = 70; // in which what is drawn covers 63% of the way to what is reported
const SETTLED = 1500; // of rest, after which software draws one finer picture
const BLINK = { every: 4500, lasts: 130 };
const LONGEST_RETRY = 8000;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class Stage {
  #root = element("div", "stage-root");
  #message = element("p", "stage-message");
  #badge = element("p", "stage-badge", "Dry run: planned motion shows in blue");
  #reset = element("button", "stage-button stage-reset", "Reset view");
  #state = {};
  #view;
  #parts = null; // once the model has come
  #due = false;
  #moving = false;
  #drawnAt = -Infinity;
  #touchedAt = -Infinity;
  #settling;

  /**
   * `onEdit({id?, name?, x?, y?, remove?})` returns a promise that rejects with a readable Error.
   * `onNotice(text)` is told why an edit did not happen, or will go unseen.
   */
  constructor(host, { editable = false, onEdit, onNotice = () => {} } = {}) {
    const styles = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("stage.css", import.meta.url) });
    const styled = new Promise((resolve) => { styles.onload = styles.onerror = resolve; });
    document.head.append(styles);
    if (getComputedStyle(host).position === "static") host.style.position = "relative";
    this.#message.setAttribute("role", "status");
    this.#root.append(this.#message);
    host.append(this.#root);
    if (!graphics) {
      this.#tell("This browser cannot draw the robot: WebGL 2 is missing or switched off. Everything else works.");
      return;
    }
    this.#tell("Loading the robot…");
    Promise.all([this.#fetchModel(), styled])
      .then(([model]) => this.#build(model, editable && { onEdit, onNotice }))
      .catch((error) => {
        this.#tell(`The robot cannot be drawn: ${error.message}`);
        reportError(error);
      });
  }

  /** Any of joints, expression, activity, objects, truth, user, body, planned and can_edit. */
  update(change) {
    const before = this.#state;
    const joints = change.joints ? { ...before.joints, ...change.joints } : before.joints;
    const state = (this.#state = { ...before, ...change, joints });
    if (!this.#parts) return;
    const { robot, ghost, face, props, sightings, visitor, editor } = this.#parts;
    const dry = Boolean(state.body?.dry_run);
    const haunted = dry && Boolean(state.planned);
    const changes = [
      robot.pose(joints ?? {}),
      haunted && ghost.pose({ ...joints, ...state.planned }),
      haunted !== ghost.root.visible,
      face.show(state.expression, state.activity),
      props.show(state.truth ?? []),
      sightings.show(state.objects ?? [], !state.truth),
      visitor.show(state.user),
      editor?.sync(Boolean(state.can_edit)),
    ];
    ghost.root.visible = haunted;
    this.#badge.hidden = !dry;
    if (changes.some(Boolean)) this.#changed();
    else if (state.activity !== before.activity) this.#settle();
  }

  async #fetchModel() {
    for (let pause = 500; ; pause = Math.min(2 * pause, LONGEST_RETRY)) {
      try {
        const response = await fetch("/stage/model");
        const answer = await response.json();
        if (response.ok) return answer;
        if (answer.error) this.#tell(answer.error);
      } catch {
        this.#tell("Waiting for the robot's model…");
      }
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  #build(model, editing) {
    const root = this.#root;
    const changed = () => {
      this.#touchedAt = performance.now();
      this.#changed();
    };
    const view = (this.#view = new View(changed));
    const tags = element("div", "stage-tags");
    root.prepend(view.canvas, tags);
    const face = new Face(model.face);
    const props = new Props(model, changed);
    const drawn = {
      robot: new Robot(model, { face }),
      ghost: new Robot(model, { ghost: film({ color: NOTICED, opacity: 0.4, depthWrite: true }) }),
      props,
      sightings: new Sightings(model.table, tags),
      visitor: new Visitor(model.table, tags),
    };
    view.scene.add(room(model.table), ...Object.values(drawn).map((part) => part.root));
    const editor = editing ? new Editor({ root, model, view, props, changed, ...editing }) : null;
    this.#parts = { ...drawn, face, editor };

    Object.assign(this.#reset, { type: "button", hidden: true });
    this.#reset.addEventListener("click", () => {
      view.canvas.focus({ preventScroll: true });
      view.reset();
    });
    root.append(this.#badge, this.#reset);
    // three.js asks for the context back, and then uploads everything again.
    view.canvas.addEventListener("webglcontextlost", () => this.#tell("The browser has paused 3D drawing. If it does not resume, reload the page."));
    view.canvas.addEventListener("webglcontextrestored", () => {
      this.#tell("");
      changed();
    });
    new ResizeObserver(() => {
      [view.width, view.height] = [root.clientWidth, root.clientHeight];
      changed();
    }).observe(root);
    calm.addEventListener("change", changed);
    if (!software) setInterval(() => this.#blink(), BLINK.every);
    this.#tell("");
    this.update({});
  }

  #tell(text) {
    this.#message.textContent = text;
    this.#message.hidden = !text;
  }

  #changed() {
    clearTimeout(this.#settling);
    if (this.#due) return;
    this.#due = true;
    const frame = () => requestAnimationFrame(() => this.#frame());
    const time = performance.now();
    const sparing = software && ["listening", "thinking"].includes(this.#state.activity) && time - this.#touchedAt > 1000;
    const wait = this.#drawnAt + (sparing ? SPARING : FRAME[graphics]) - FRAME.card - time;
    if (wait > 0) setTimeout(frame, wait);
    else frame();
  }

  #frame() {
    const [view, time, least] = [this.#view, performance.now(), FRAME[graphics]];
    this.#due = false;
    if (!view.width || !view.height) return;
    if (time - this.#drawnAt < 0.6 * least) return this.#changed(); // a screen faster than 60 Hz
    const { robot, ghost, face, props, sightings, visitor, editor } = this.#parts;
    const elapsed = this.#moving ? time - this.#drawnAt : least;
    const share = calm.matches ? 1 : 1 - Math.exp(-elapsed / SMOOTHING);
    // Without a graphics card, a moving mouth would take its frames from the voice and the language model.
    const lively = !software && !calm.matches;
    this.#moving = [
      view.step(share),
      robot.step(share),
      ghost.root.visible && ghost.step(share),
      face.step(software ? 1 : share, time, lively),
      props.step(share),
      sightings.step(share, view),
      visitor.step(share, view),
    ].some(Boolean);
    if (ghost.root.visible) ghost.showApartFrom(robot);
    editor?.step();
    this.#reset.hidden = view.atHome;
    this.#draw(false);
    this.#drawnAt = time;
    if (this.#moving) this.#changed();
    else this.#settle();
  }

  #draw(still) {
    this.#view.draw(still);
    this.#root.dataset.frames = Number(this.#root.dataset.frames ?? 0) + 1;
    this.#root.dataset.quality = !software || still ? "full" : "draft";
  }

  /** The finer picture waits until the robot has no turn to work on. */
  #settle() {
    clearTimeout(this.#settling);
    if (this.#due || this.#root.dataset.quality !== "draft" || (this.#state.activity ?? "idle") !== "idle") return;
    this.#settling = setTimeout(() => this.#view.width && this.#view.height && this.#draw(true), SETTLED);
  }

  #blink() {
    if (calm.matches || document.hidden) return;
    const shut = (eyesShut) => {
      this.#parts.face.eyesShut = eyesShut;
      this.#changed();
    };
    shut(true);
    setTimeout(() => shut(false), BLINK.lasts);
  }
}
