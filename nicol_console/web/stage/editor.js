// Adding, moving and removing the simulator's objects, by pointer and by keyboard.
import * as THREE from "./three.module.min.js";
import { element } from "./element.js";
import { AddMenu } from "./menu.js";

const STEP = 0.02; // m for an arrow key, and five times that with Shift
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_PAUSE = 400; // ms after the last key until the move is sent, so that it can pass other objects
const ECHO = 2000; // ms for the simulator to report an edit that it has accepted
const SLACK = 4; // px that a click may wander
const GAP = 0.015; // m around a new object, at the least
const ROOMY = 0.07; // m around it, beyond which only nearness to the middle counts

export class Editor {
  #stage;
  #handles = new Map(); // by prop
  #layer = element("div", "stage-handles");
  #tools = element("div", "stage-tools");
  #remove = element("button", "stage-button stage-remove");
  #hint = element("p", "stage-hint");
  #status = element("p", "stage-unseen");
  #enabled = false;
  #selected = null;
  #arriving = new Set(); // the spots of objects that are asked for, and not yet reported
  #focusNext = null; // tells the one that was added last
  #edits = Promise.resolve();

  /** `stage` has root, model, view, props, changed, onEdit and onNotice. */
  constructor(stage) {
    this.#stage = stage;
    this.menu = new AddMenu(stage.model.props, (name) => this.#add(name));
    this.#remove.type = "button";
    this.#remove.addEventListener("click", () => this.#take(this.#selected));
    this.#remove.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the selection
    this.#status.setAttribute("role", "status");
    this.#tools.append(this.menu.root, this.#remove);
    stage.root.append(this.#tools, this.#layer, this.#hint, this.#status);
    stage.root.addEventListener("focusout", ({ relatedTarget }) => {
      if (relatedTarget !== this.#remove) this.#select(null);
    });
    this.#select(null);
  }

  /** Gives each prop a handle, or none. */
  sync(enabled) {
    const props = new Set(enabled ? this.#stage.props.all.values() : []);
    const changed = enabled !== this.#enabled;
    this.#enabled = enabled;
    this.#tools.hidden = this.#hint.hidden = !enabled;
    for (const [prop, handle] of this.#handles) {
      if (props.has(prop)) continue;
      if (prop === this.#selected) {
        this.menu.button.focus({ preventScroll: true });
        this.#select(null);
      }
      this.#hold(prop, null);
      this.#handles.delete(prop);
      handle.remove();
    }
    for (const prop of props) {
      if (!this.#handles.has(prop)) this.#handles.set(prop, this.#handle(prop));
      if (prop.accepted && apart(prop.held, prop.goal) < 0.01) this.#hold(prop, null);
      if (this.#focusNext?.(prop)) {
        this.#focusNext = null;
        if (this.menu.root.contains(document.activeElement) && !this.menu.open) {
          this.#handles.get(prop).focus({ preventScroll: true });
        }
      }
    }
    return changed;
  }

  /** Lays each handle over its object. */
  step() {
    for (const [{ box }, { style }] of this.#handles) {
      const area = new THREE.Box2();
      for (const x of [box.min.x, box.max.x]) {
        for (const y of [box.min.y, box.max.y]) {
          for (const z of [box.min.z, box.max.z]) area.expandByPoint(this.#stage.view.project(new THREE.Vector3(x, y, z)));
        }
      }
      const [centre, size] = [area.getCenter(new THREE.Vector2()), area.getSize(new THREE.Vector2())];
      style.translate = `calc(${centre.x}px - 50%) calc(${centre.y}px - 50%)`;
      [style.width, style.height] = [`${size.x + 6}px`, `${size.y + 6}px`];
      style.zIndex = Math.max(0, Math.round(1000 - size.x)); // A large one must not bury a small one.
    }
  }

  #handle(prop) {
    const handle = element("div", "stage-handle");
    Object.assign(handle.dataset, { prop: prop.name, id: prop.id });
    handle.tabIndex = 0;
    handle.setAttribute("role", "application");
    handle.setAttribute("aria-label", `${prop.name}. Arrow keys move it, Delete removes it.`);
    handle.addEventListener("focus", () => this.#select(prop));
    handle.addEventListener("keydown", (event) => this.#key(prop, event));
    handle.addEventListener("pointerdown", (event) => this.#drag(prop, event));
    handle.addEventListener("mousedown", (event) => event.preventDefault()); // #drag gives the focus.
    this.#layer.append(handle);
    return handle;
  }

  #select(prop) {
    this.#selected = prop;
    for (const [each, handle] of this.#handles) handle.classList.toggle("stage-selected", each === prop);
    this.#remove.hidden = !prop;
    this.#remove.textContent = prop ? `Remove ${prop.name}` : "";
    this.#hint.textContent = prop ? "Drag it, or use the arrow keys" : "Drag an object to move it";
  }

  #key(prop, event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Delete" || event.key === "Backspace") {
      if (!event.repeat) this.#take(prop);
    } else if (event.key in ARROWS) {
      const way = this.#stage.view.onTable(...ARROWS[event.key]);
      const [from, step] = [prop.held ?? prop.goal, event.shiftKey ? 5 * STEP : STEP];
      this.#hold(prop, { x: from.x + step * way.x, y: from.y + step * way.y });
      prop.timer = setTimeout(() => this.#drop(prop), KEY_PAUSE);
    } else return;
    event.preventDefault();
  }

  #drag(under, down) {
    if (down.button || !down.isPrimary) return;
    const { view } = this.#stage;
    // Handles overlap, so what is really under the pointer comes first.
    const props = [...this.#handles.keys()];
    const [hit] = view.ray(down).intersectObjects(props.map(({ mesh }) => mesh));
    const prop = props.find(({ mesh }) => mesh === hit?.object) ?? under;
    const handle = this.#handles.get(prop);
    const level = new THREE.Plane(new THREE.Vector3(0, 0, 1), -Math.max(prop.goal.z, this.#stage.model.table.z));
    const point = (event) => view.ray(event).ray.intersectPlane(level, new THREE.Vector3());
    const [from, grip, over] = [prop.held ?? prop.goal, point(down), new AbortController()];
    const on = (type, listener) => handle.addEventListener(
      type, (event) => event.pointerId === down.pointerId && listener(event), { signal: over.signal });
    let moved = false;
    handle.focus({ preventScroll: true });
    handle.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      const at = point(event);
      if (!at || !grip || (!moved && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < SLACK)) return;
      moved = true;
      this.#hold(prop, { x: from.x + at.x - grip.x, y: from.y + at.y - grip.y });
    });
    on("pointerup", () => {
      over.abort();
      if (moved) this.#drop(prop);
    });
    on("lostpointercapture", () => {
      over.abort();
      if (moved) this.#hold(prop, null);
    });
  }

  /** Shows a prop at a place that the simulator does not know of yet; with null, where it is. */
  #hold(prop, place) {
    const { table } = this.#stage.model;
    const within = (axis) => round(THREE.MathUtils.clamp(place[axis], table[axis][0] + table.margin, table[axis][1] - table.margin));
    clearTimeout(prop.timer);
    prop.held = place && { x: within("x"), y: within("y") };
    prop.accepted = false;
    this.#stage.changed();
  }

  async #drop(prop) {
    const place = prop.held;
    const done = place && await this.#edit({ id: prop.id, ...place }, `Moved the ${prop.name}.`);
    if (done) this.#warnIfUnseen(prop.name, place);
    if (prop.held !== place) return; // It has been picked up again.
    if (!done || apart(place, prop.goal) < 0.01) return this.#hold(prop, null);
    prop.accepted = true;
    prop.timer = setTimeout(() => this.#hold(prop, null), ECHO);
  }

  #warnIfUnseen(name, { x, y }) {
    const { table } = this.#stage.model;
    if (table.seen[Math.floor(100 * (x - table.x[0]))]?.[Math.floor(100 * (y - table.y[0]))] === "1") return;
    this.#stage.onNotice(`The robot's eye cannot see the ${name} there. Move it towards the middle, or say “Look at the table”.`);
  }

  #take(prop) {
    this.#hold(prop, null);
    this.#edit({ id: prop.id, remove: true }, `Removed the ${prop.name}.`);
  }

  async #add(name) {
    const { props, model, onNotice } = this.#stage;
    const kind = await props.kind(name).catch((error) => void onNotice(error.message));
    if (!kind) return;
    const taken = [...props.all.values()].map(({ goal, radius }) => ({ ...goal, radius }));
    const place = freeSpot(model.table.laying_area, kind.radius, [...taken, ...this.#arriving]);
    if (!place) return onNotice(`There is no room for the ${name} in the robot's view. Move or remove something.`);
    const [spot, before] = [{ ...place, radius: kind.radius }, new Set(props.all.keys())];
    this.#arriving.add(spot);
    const done = await this.#edit({ name, ...place }, `Added the ${name}.`);
    setTimeout(() => this.#arriving.delete(spot), done ? ECHO : 0);
    if (!done) return;
    this.#focusNext = (prop) => prop.name === kind.name && !before.has(prop.id);
    this.sync(this.#enabled);
  }

  /** Whether it was carried out. Edits go one at a time, so that they arrive in order. */
  #edit(change, report) {
    return (this.#edits = this.#edits.then(async () => {
      try {
        await this.#stage.onEdit(change);
        this.#status.textContent = report;
        return true;
      } catch (error) {
        this.#stage.onNotice(error.message);
        return false;
      }
    }));
  }
}

const round = (metres) => Math.round(1000 * metres) / 1000;
const apart = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);

/** Near the middle of the area, and clear of the circles that are taken; or null. */
function freeSpot({ x: [near, far], y: [right, left] }, radius, taken) {
  const middle = { x: (near + far) / 2, y: (right + left) / 2 };
  let [best, bestScore] = [null, -Infinity];
  for (let x = near; x <= far; x += 0.01) {
    for (let y = right; y <= left; y += 0.01) {
      const gap = Math.min(ROOMY, ...taken.map((other) => apart({ x, y }, other) - other.radius - radius));
      // Straight behind another, it would be half hidden from the eye and from the page.
      const lane = Math.min(2 * ROOMY, ...taken.map((other) => Math.abs(y - other.y)));
      const score = 10 * gap + 3 * lane - Math.hypot(2 * (x - middle.x), y - middle.y);
      if (gap >= GAP && score > bestScore) [best, bestScore] = [{ x: round(x), y: round(y) }, score];
    }
  }
  return best;
}
