// The simulator's objects, where they really are.
import * as THREE from "./three.module.min.js";
import { approach, blur, colour, plastic, roundedBox, solid } from "./shapes.js";

const LIFT = 0.015; // m above the table while it is held
const RETRY = 3000; // ms
const STAND_IN = { geometry: roundedBox([0.05, 0.05, 0.05], 0.015), radius: 0.04 }; // until a mesh has come

export class Props {
  root = new THREE.Group();
  /** By id: name, mesh, radius, `goal` as reported, and `held`, which is shown in its place. */
  all = new Map();
  #model;
  #changed;
  #kinds = new Map();

  constructor(model, changed) {
    [this.#model, this.#changed] = [model, changed];
  }

  /** A promise of the name, the geometry, the radius and any texture. */
  kind(name) {
    if (!this.#kinds.has(name)) {
      const loading = fetchKind(name);
      loading.catch(() => this.#kinds.delete(name));
      this.#kinds.set(name, loading);
    }
    return this.#kinds.get(name);
  }

  /** Whether that is a visible change. */
  show(truth) {
    let changed = false;
    for (const [id, prop] of this.all) {
      if (truth.some((thing) => thing.id === id && thing.name === prop.name)) continue;
      this.root.remove(prop.mesh, prop.shade);
      for (const part of [prop.mesh.material, prop.shade.material, prop.shade.geometry]) part.dispose();
      changed = this.all.delete(id);
    }
    for (const { id, name, x, y, z, attributes } of truth) {
      const prop = this.all.get(id) ?? this.#add(id, name, attribute(attributes, "shape") ?? name);
      const [goal, turn] = [{ x, y, z }, orientation(attributes)];
      const still = prop.goal && Math.hypot(x - prop.goal.x, y - prop.goal.y, z - prop.goal.z) < 5e-4;
      if (still && turn.angleTo(prop.turn) < 0.02) continue;
      if (!prop.goal) prop.mesh.quaternion.copy(turn);
      Object.assign(prop, { goal, turn });
      changed = true;
    }
    return changed;
  }

  /** True while one moves. */
  step(share) {
    let moving = false;
    const table = this.#model.table;
    for (const prop of this.all.values()) {
      const { mesh, shade, held, goal, now, turn } = prop;
      const target = held ? { ...held, z: Math.max(goal.z, table.z + 0.02) + LIFT } : goal;
      moving = approach(now, target, held ? 1 : share) || moving;
      mesh.position.set(now.x, now.y, now.z);
      const turning = mesh.quaternion.angleTo(turn) * (1 - share) > 0.02;
      mesh.quaternion.slerp(turn, turning ? share : 1);
      moving ||= turning;
      const size = prop.box.setFromObject(mesh, true).getSize(new THREE.Vector3());
      shade.visible = now.z > table.z;
      shade.position.set(now.x, now.y, table.z + 5e-4);
      shade.scale.set(0.62 * size.x + 0.022, 0.62 * size.y + 0.022, 1);
    }
    return moving;
  }

  /** `shape` is its name in the simulator's list, where two may share a name. */
  #add(id, name, shape) {
    const known = Object.hasOwn(this.#model.props, shape);
    const mesh = solid(STAND_IN.geometry, plastic(known ? colour(this.#model.props[shape]) : 0x9aa6b8, 35, 0x242424));
    const prop = { id, name, shape, mesh, radius: STAND_IN.radius, shade: blur(0x1a0f05, 0.62), box: new THREE.Box3(), now: {}, held: null };
    mesh.visible = !known;
    this.all.set(id, prop);
    this.root.add(mesh, prop.shade);
    if (known) this.#shape(prop);
    return prop;
  }

  async #shape(prop) {
    try {
      const { geometry, radius, map } = await this.kind(prop.shape);
      [prop.mesh.geometry, prop.radius] = [geometry, radius];
      if (map) Object.assign(prop.mesh.material, { map, color: colour([1, 1, 1]), needsUpdate: true });
    } catch {
      setTimeout(() => this.all.get(prop.id) === prop && this.#shape(prop), RETRY);
      if (prop.mesh.visible) return;
    }
    prop.mesh.visible = true;
    this.#changed();
  }
}

async function fetchKind(name) {
  const response = await fetch(`/stage/prop?${new URLSearchParams({ name })}`).catch(() => null);
  if (!response?.ok) throw new Error(`The shape of the ${name} could not be loaded.`);
  const { name: called, vertices, faces, radius, corners, texture } = await response.json();
  const geometry = new THREE.BufferGeometry().setIndex(faces);
  geometry.setAttribute("position", new THREE.Float32BufferAttribute(vertices, 3));
  geometry.computeVertexNormals();
  if (!texture) return { name: called, geometry, radius };
  const jpeg = new Blob([Uint8Array.from(atob(texture), (letter) => letter.charCodeAt(0))]);
  const map = new THREE.CanvasTexture(await createImageBitmap(jpeg));
  Object.assign(map, { flipY: false, colorSpace: THREE.SRGBColorSpace, wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping });
  const textured = geometry.toNonIndexed().setAttribute("uv", new THREE.Float32BufferAttribute(corners, 2));
  return { name: called, geometry: textured, radius, map };
}

function attribute(attributes, key) {
  return attributes?.find((each) => each.startsWith(`${key}: `))?.slice(key.length + 2);
}

function orientation(attributes) {
  const [w, x, y, z] = attribute(attributes, "orientation")?.split(" ").map(Number) ?? [];
  return [w, x, y, z].every(Number.isFinite) ? new THREE.Quaternion(x, y, z, w).normalize() : new THREE.Quaternion();
}
