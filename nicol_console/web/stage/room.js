// The table, the light, and the marks of the person who sits there.
import * as THREE from "./three.module.min.js";
import { element } from "./element.js";
import { software } from "./graphics.js";
import { approach, ball, blur, drum, film, painted, plastic, solid } from "./shapes.js";

export const NOTICED = 0x6fe3ff; // the colour of what the robot perceives
const BEHIND = 0.22; // m by which the top reaches past the robot
const THICKNESS = 0.04;

export function room({ x: [near, far], y: [right, left], z }) {
  const group = new THREE.Group();
  const key = new THREE.DirectionalLight(0xfff6ea, 1.5);
  key.position.set(1.9, -1, 3.6);
  key.target.position.set(0.4, 0, z);
  key.castShadow = true;
  Object.assign(key.shadow, { radius: 6, intensity: 0.55, bias: -0.002 });
  Object.assign(key.shadow.camera, { left: -1.3, right: 1.3, top: 1.3, bottom: -1.3, near: 1.5, far: 6 });
  key.shadow.mapSize.set(1024, 1024);
  const rim = new THREE.DirectionalLight(0x8fb8ff, 1.1);
  rim.position.set(-1, 2.2, 0.5);
  const sky = new THREE.HemisphereLight(0xe8efff, 0xa8a29e, 1.95);
  sky.position.set(1.2, 0, 1);
  group.add(key, key.target, rim, sky);

  const [back, bevel] = [near - BEHIND, 0.008];
  const top = new THREE.ExtrudeGeometry(roundedRectangle(back, right, far, left, 0.07), {
    depth: THICKNESS - 2 * bevel, bevelSize: bevel, bevelThickness: bevel, bevelSegments: 2, curveSegments: 8,
  });
  const grain = oak();
  grain.repeat.set(1 / (far - back), 1 / (left - right));
  grain.offset.set(-back * grain.repeat.x, -right * grain.repeat.y);
  // The top fills a third of the picture. Without shadows its light is the same all over.
  const surface = new (software ? THREE.MeshBasicMaterial : THREE.MeshLambertMaterial)({ map: grain });
  const table = new THREE.Mesh(top, [surface, new THREE.MeshLambertMaterial({ color: 0x6f5844 })]);
  table.renderOrder = 1; // after what hides it
  table.position.z = z - THICKNESS + bevel;
  table.receiveShadow = true;
  group.add(table);

  const [leg, steel] = [drum(0.028, z - THICKNESS, 0.008), plastic(0x252c38, 20, 0x181818)];
  for (const x of [back + 0.1, far - 0.1]) {
    for (const y of [right + 0.1, left - 0.1]) group.add(solid(leg, steel, [x, y, (z - THICKNESS) / 2]));
  }
  const shade = blur(0x1a0f05, 0.6);
  shade.position.set(-0.03, 0, z + 5e-4);
  shade.scale.set(0.19, 0.3, 1);
  group.add(shade);
  return group;
}

/** A light on the table's edge where the user is, and their hand. A figure would hide the table. */
export class Visitor {
  root = new THREE.Group();
  #table;
  #goal = null;
  #now = {};
  #seat = solid(drum(0.004, 0.34, 0.003).rotateX(Math.PI / 2), film({ color: NOTICED }));
  #hand = solid(ball(0.022), film({ color: NOTICED, opacity: 0.7 }));
  #tags = ["You", "Your hand"].map((text) => element("span", "stage-tag stage-you", text));

  constructor(table, overlay) {
    this.#table = table;
    this.root.add(this.#seat, this.#hand);
    overlay.append(...this.#tags);
  }

  /** Whether that is a visible change. A tracked person never holds quite still. */
  show(user) {
    const [right, left] = this.#table.y;
    const seat = user?.face && THREE.MathUtils.clamp(user.face.y, right + 0.24, left - 0.24);
    const goal = user?.face ? { seat, ...(user.hand && { x: user.hand.x, y: user.hand.y, z: user.hand.z }) } : null;
    const alike = (key) => goal?.[key] === this.#goal?.[key] || Math.abs(goal?.[key] - this.#goal?.[key]) < 0.04;
    if (["seat", "x", "y", "z"].every(alike)) return false;
    this.#goal = goal;
    return true;
  }

  step(share, view) {
    const goal = this.#goal;
    this.root.visible = Boolean(goal);
    const [you, hand] = this.#tags;
    [you.hidden, hand.hidden] = [!goal, goal?.x === undefined];
    if (!goal) return false;
    const moving = approach(this.#now, goal, share, 5e-3);
    const { seat, x, y, z } = this.#now;
    this.#seat.position.set(this.#table.x[1] + 0.01, seat, this.#table.z - THICKNESS / 2);
    this.#hand.visible = "x" in goal;
    if ("x" in goal) this.#hand.position.set(x, y, z);
    const [edge, palm] = [this.#seat, this.#hand].map(({ position }) => view.project(position));
    you.style.translate = `calc(${edge.x}px - 50%) calc(${edge.y}px - 50%)`;
    hand.style.translate = `calc(${palm.x}px + 1.3em) calc(${palm.y}px - 50%)`;
    return moving;
  }
}

function roundedRectangle(x0, y0, x1, y1, radius) {
  const shape = new THREE.Shape();
  const corners = [[x1 - radius, y1 - radius], [x0 + radius, y1 - radius], [x0 + radius, y0 + radius], [x1 - radius, y0 + radius]];
  corners.forEach(([x, y], n) => shape.absarc(x, y, radius, (n * Math.PI) / 2, ((n + 1) * Math.PI) / 2));
  return shape;
}

/** With the grain along the table, and darker towards its ends, as under a lamp. */
function oak() {
  let seed = 7;
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  return painted(512, 512, (pen) => {
    pen.fillStyle = "#c2a586";
    pen.fillRect(0, 0, 512, 512);
    for (let line = 0; line < 260; line++) {
      const [x, sway] = [512 * random(), () => 22 * (random() - 0.5)];
      pen.strokeStyle = line % 2 ? `rgba(105,72,40,${0.1 * random()})` : `rgba(240,220,190,${0.1 * random()})`;
      pen.lineWidth = 1 + 9 * random() ** 3;
      pen.beginPath();
      pen.moveTo(x, 0);
      pen.bezierCurveTo(x + sway(), 170, x + sway(), 340, x + sway() / 2, 512);
      pen.stroke();
    }
    const lamp = pen.createRadialGradient(320, 256, 70, 320, 256, 400);
    lamp.addColorStop(0, "rgba(24,18,20,0)");
    lamp.addColorStop(1, "rgba(24,18,20,0.62)");
    pen.fillStyle = lamp;
    pen.fillRect(0, 0, 512, 512);
  });
}
