// The canvas and the camera, which circles the table.
import * as THREE from "./three.module.min.js";
import { software } from "./graphics.js";
import { approach } from "./shapes.js";

const { clamp } = THREE.MathUtils;
const TARGET = new THREE.Vector3(0.42, 0, 1.11);
const HOME = { turn: 0.1, tilt: 0.23, zoom: 1 }; // rad from the user's seat, rad from level, a factor
const LIMITS = { turn: [-1.9, 1.9], tilt: [0.04, 1.4], zoom: [0.7, 1.8] };
const DISTANCE = 2.7;
const FRAME = { wide: 0.8, high: 0.62 }; // m about the target that are in view at home
const PIXELS = { software: 330e3, still: 3e6, card: 5e6 }; // the most to draw

export class View {
  scene = new THREE.Scene();
  width = 0;
  height = 0;
  #camera = new THREE.PerspectiveCamera(30, 1, 0.5, 12);
  #renderer;
  #changed;
  #goal = { ...HOME };
  #now = { ...HOME };
  #size = "";

  constructor(changed) {
    this.#changed = changed;
    this.#renderer = new THREE.WebGLRenderer({ alpha: true, antialias: !software, powerPreference: "low-power" });
    this.#renderer.shadowMap.enabled = !software;
    this.#camera.up.set(0, 0, 1);
    this.canvas = this.#renderer.domElement;
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute("role", "application");
    this.canvas.setAttribute("aria-label", "The robot at its table. Arrow keys turn the view, plus and minus zoom, Home resets.");
    this.#listen();
  }

  get atHome() {
    return Object.keys(HOME).every((key) => this.#goal[key] === HOME[key]);
  }

  reset() {
    this.#steer(HOME);
  }

  /** True while the camera moves. */
  step(share) {
    const moving = approach(this.#now, this.#goal, share, 2e-3);
    const { turn, tilt, zoom } = this.#now;
    const camera = this.#camera;
    camera.aspect = this.width / this.height;
    const high = Math.max(FRAME.high, FRAME.wide / camera.aspect) / zoom;
    camera.fov = THREE.MathUtils.radToDeg(2 * Math.atan(high / DISTANCE));
    camera.position.set(Math.cos(turn) * Math.cos(tilt), Math.sin(turn) * Math.cos(tilt), Math.sin(tilt));
    camera.position.multiplyScalar(DISTANCE).add(TARGET);
    camera.lookAt(TARGET);
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    return moving;
  }

  /** A `still` is drawn larger than it is shown, which smooths its edges without antialiasing. */
  draw(still) {
    const [most, wanted] = !software ? [PIXELS.card, Math.min(devicePixelRatio, 2)]
      : still ? [PIXELS.still, 2] : [PIXELS.software, 1];
    const size = [this.width, this.height, Math.min(wanted, Math.sqrt(most / (this.width * this.height)))];
    if (String(size) !== this.#size) this.#renderer.setDrawingBufferSize(...size);
    this.#size = String(size);
    this.#renderer.render(this.scene, this.#camera);
  }

  /** In CSS pixels from the top left. */
  project(point) {
    const { x, y } = point.clone().project(this.#camera);
    return { x: ((1 + x) * this.width) / 2, y: ((1 - y) * this.height) / 2 };
  }

  /** The line of sight through a pointer event. */
  ray({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const caster = new THREE.Raycaster();
    caster.setFromCamera({ x: (2 * (clientX - left)) / width - 1, y: 1 - (2 * (clientY - top)) / height }, this.#camera);
    return caster;
  }

  /** A step to the right and down on the screen, along the table's nearest axes. */
  onTable(right, down) {
    const turn = (Math.round(this.#goal.turn / (Math.PI / 2)) * Math.PI) / 2;
    const [cos, sin] = [Math.round(Math.cos(turn)), Math.round(Math.sin(turn))];
    return { x: down * cos - right * sin, y: down * sin + right * cos };
  }

  #steer(goal) {
    for (const [key, value] of Object.entries(goal)) this.#goal[key] = clamp(value, ...LIMITS[key]);
    this.#changed();
  }

  #nudge(turn, tilt, zoom = 1) {
    this.#steer({ turn: this.#goal.turn + turn, tilt: this.#goal.tilt + tilt, zoom: this.#goal.zoom * zoom });
  }

  #listen() {
    const [canvas, pointers] = [this.canvas, new Map()];
    const apart = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
    });
    canvas.addEventListener("pointermove", (event) => {
      const before = pointers.get(event.pointerId);
      if (!before) return;
      pointers.set(event.pointerId, event);
      const other = [...pointers.values()].find((each) => each !== event);
      if (other) this.#nudge(0, 0, apart(event, other) / apart(before, other));
      else this.#nudge((before.clientX - event.clientX) / 220, (event.clientY - before.clientY) / 260);
    });
    for (const end of ["pointerup", "pointercancel"]) {
      canvas.addEventListener(end, (event) => pointers.delete(event.pointerId));
    }
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#nudge(0, 0, Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -120, 120) / 900));
    }, { passive: false });
    canvas.addEventListener("dblclick", () => this.reset());
    canvas.addEventListener("keydown", (event) => {
      const nudge = {
        ArrowLeft: [-0.15, 0], ArrowRight: [0.15, 0], ArrowUp: [0, 0.1], ArrowDown: [0, -0.1],
        "+": [0, 0, 1.12], "=": [0, 0, 1.12], "-": [0, 0, 1 / 1.12],
      }[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey || !(nudge || event.key === "Home")) return;
      event.preventDefault();
      if (nudge) this.#nudge(...nudge);
      else this.reset();
    });
  }
}
