// What the robot perceives: a ring and a name for each object, and on a real robot a plain shape.
import * as THREE from "./three.module.min.js";
import { element } from "./element.js";
import { NOTICED } from "./room.js";
import { approach, film, plastic, roundedBox, solid } from "./shapes.js";

const UNKNOWN_SIZE = 0.07; // m
const CROWD = 7; // Of more objects, the tags are smaller.
const RING = new THREE.RingGeometry(0.945, 1, 48);
const BLOCK = roundedBox([1, 1, 1], 0.3);
const LIGHT = film({ color: NOTICED, opacity: 0.8 });
const PAINTS = new Map(Object.entries({
  red: 0xd0392f, orange: 0xf08a24, yellow: 0xf2d338, green: 0x6fae3c, blue: 0x3a6fd0, purple: 0x8648c0,
  pink: 0xee8fb4, brown: 0x8a5a33, black: 0x25282e, white: 0xf0f0f0, grey: 0x9aa6b8,
}).map(([name, colour]) => [`colour: ${name}`, plastic(colour)]));

export class Sightings {
  root = new THREE.Group();
  #all = new Map();
  #table;
  #overlay;

  constructor(table, overlay) {
    [this.#table, this.#overlay] = [table, overlay];
  }

  /** Whether that is a visible change. */
  show(objects, withShapes) {
    let changed = false;
    this.#overlay.classList.toggle("stage-crowded", objects.length > CROWD);
    for (const [id, { ring, block, tag }] of this.#all) {
      if (objects.some((thing) => thing.id === id)) continue;
      this.root.remove(ring, block);
      tag.remove();
      changed = this.#all.delete(id);
    }
    for (const { id, name, x, y, z, size, attributes } of objects) {
      const seen = this.#all.get(id) ?? this.#add(id);
      const [deep, wide, high] = [0, 1, 2].map((axis) => size?.[axis] || UNKNOWN_SIZE);
      const aloft = attributes?.some((each) => /^(held|on): /.test(each));
      const goal = { x, y, deep, wide, high, lift: aloft ? Math.max(z - high / 2 - this.#table.z, 0) : 0 };
      const paint = PAINTS.get(attributes?.find((each) => PAINTS.has(each)) ?? "colour: grey");
      const still = Object.keys(goal).every((key) => Math.abs(goal[key] - seen.goal?.[key]) < 3e-3);
      const alike = seen.block.visible === withShapes && (!withShapes || seen.block.material === paint);
      if (still && alike && seen.tag.textContent === name) continue;
      Object.assign(seen.block, { visible: withShapes, material: paint });
      seen.tag.textContent = name;
      seen.goal = goal;
      changed = true;
    }
    return changed;
  }

  /** True while one moves. */
  step(share, view) {
    let moving = false;
    const tags = [];
    for (const { ring, block, tag, goal, now } of this.#all.values()) {
      moving = approach(now, goal, share) || moving;
      const { x, y, deep, wide, high, lift } = now;
      const level = this.#table.z + lift;
      ring.position.set(x, y, level + 1e-3);
      ring.scale.set(deep / 2 + 0.028, wide / 2 + 0.028, 1);
      block.position.set(x, y, level + high / 2);
      block.scale.set(deep, wide, high);
      // Below the ring, since the robot's hands come from behind and should stay in view.
      const rim = [[-1, 0], [1, 0], [0, -1], [0, 1]].map(([u, v]) =>
        view.project(new THREE.Vector3(x + u * ring.scale.x, y + v * ring.scale.y, level)).y);
      const at = { x: view.project(ring.position).x, y: Math.max(...rim) };
      tags.push({ tag, ...at, width: tag.offsetWidth, height: tag.offsetHeight });
    }
    arrange(tags);
    return moving;
  }

  #add(id) {
    const tag = element("span", "stage-tag");
    tag.dataset.seen = id;
    const seen = { tag, ring: new THREE.Mesh(RING, LIGHT), block: solid(BLOCK, PAINTS.get("colour: grey")), now: {} };
    this.#all.set(id, seen);
    this.root.add(seen.ring, seen.block);
    this.#overlay.append(tag);
    return seen;
  }
}

/** The furthest first. A tag that would cover another sinks, on a longer stem. */
function arrange(tags) {
  const placed = [];
  for (const each of tags.sort((one, other) => one.y - other.y)) {
    const { tag, x, y, width, height } = each;
    let top = y + 5;
    for (const other of placed.sort((one, two) => one.top - two.top)) {
      const beside = Math.abs(x - other.x) > (width + other.width) / 2 + 2;
      if (!beside && Math.abs(top - other.top) < height + 2) top = other.top + height + 2;
    }
    placed.push({ ...each, top });
    tag.style.translate = `${Math.round(x - width / 2)}px ${Math.round(top)}px`;
    tag.style.setProperty("--stem", `${Math.round(top - y)}px`);
  }
}
