// The robot: the URDF's joints, and its shapes with rounder shells.
import * as THREE from "./three.module.min.js";
import { approach, ball, colour, drum, plastic, roundedBox, sides, solid, turned } from "./shapes.js";

const TORSO_LINK = "base_link"; // Its boxes stand for table, frame and torso, which are drawn anew.
// [radius, z] from the table up. The torso is wider than deep, and leans towards the neck.
const CHEST = [[0, 0.13], [0.075, 0.135], [0.102, 0.17], [0.125, 0.25], [0.158, 0.34], [0.166, 0.4], [0.14, 0.455], [0.08, 0.482], [0, 0.488]];
const HIPS = [[0.15, -0.002], [0.148, 0.022], [0.125, 0.055], [0.09, 0.078], [0, 0.085]];

export class Robot {
  root = new THREE.Group();
  #links = new Map();
  #joints = [];
  #angles = {};
  #goal;

  /** With a `face`, the robot itself. With a `ghost` material, its double for a planned posture. */
  constructor(model, { face, ghost }) {
    const made = new Map();
    const material = (name, rgb) => {
      const key = `${name} ${rgb}`;
      if (!made.has(key)) made.set(key, name === "dark" ? plastic(0x3b4556, 24, 0x262a30) : plastic(colour(rgb), 60));
      return ghost ?? made.get(key);
    };
    for (const [name, visuals] of Object.entries(model.links)) {
      const link = new THREE.Group();
      for (const visual of name === TORSO_LINK ? [] : visuals) {
        link.add(placed(solid(shell(visual), material(visual.material, visual.colour)), visual));
      }
      this.#links.set(name, link);
      this.root.add(link);
    }
    for (const joint of model.joints) {
      const link = placed(this.#links.get(joint.child), joint);
      this.#links.get(joint.parent).add(link);
      if (!joint.axis) continue;
      const axis = new THREE.Vector3(...joint.axis).normalize();
      this.#joints.push({ name: joint.name, mimic: joint.mimic, link, axis, zero: link.quaternion.clone() });
    }
    this.#goal = { ...model.rest };
    if (face) this.#dress(model.face, face, material("shell", [0.93, 0.94, 0.95]), material("dark"));
  }

  /** Whether that is a visible change. Joints that are not named keep their angle. */
  pose(joints) {
    let changed = false;
    for (const { name } of this.#joints) {
      if (!Number.isFinite(joints[name]) || Math.abs(joints[name] - this.#goal[name]) < 1e-3) continue;
      this.#goal[name] = joints[name];
      changed = true;
    }
    return changed;
  }

  /** True while it moves. */
  step(share) {
    const moving = approach(this.#angles, this.#goal, share, 3e-3);
    for (const { name, mimic, link, axis, zero } of this.#joints) {
      link.quaternion.setFromAxisAngle(axis, this.#angles[name] ?? this.#angles[mimic] ?? 0).premultiply(zero);
    }
    this.root.updateMatrixWorld();
    return moving;
  }

  /** Shows only the links that are not where the other robot has them. */
  showApartFrom(other) {
    for (const [name, link] of this.#links) {
      const theirs = other.#links.get(name).matrixWorld.elements;
      const apart = link.matrixWorld.elements.some((value, n) => Math.abs(value - theirs[n]) > 0.03);
      for (const part of link.children) if (part.isMesh) part.visible = apart;
    }
  }

  #dress({ link, centre, radius }, face, white, dark) {
    const light = new THREE.MeshBasicMaterial();
    light.color = face.glow;
    const head = this.#links.get(link);
    head?.add(face.mesh);
    for (const side of [-1, 1]) {
      const at = (out) => [centre[0], side * (radius + out), centre[2]];
      head?.add(
        solid(drum(0.05, 0.034, 0.012).rotateX(Math.PI / 2), dark, at(-0.005)),
        solid(drum(0.036, 0.008, 0.003).rotateX(Math.PI / 2), light, at(0.012)),
        solid(drum(0.029, 0.016, 0.007).rotateX(Math.PI / 2), white, at(0.015)),
      );
    }
    const lean = new THREE.Matrix4().makeShear(0, 0, 0, 0, 0.12, 0);
    const body = (profile) => {
      const curve = new THREE.SplineCurve(profile.map((point) => new THREE.Vector2(...point)));
      const points = curve.getPoints(3 * profile.length).map(({ x, y }) => [Math.max(x, 0), y]);
      return turned(points, sides(0.15)).scale(0.76, 1, 1).applyMatrix4(lean);
    };
    const heart = solid(new THREE.TorusGeometry(0.021, 0.005, 5, 20).rotateY(Math.PI / 2 + 0.25), light, [0.106, 0, 0.33]);
    const bezel = solid(drum(0.034, 0.02, 0.006).rotateY(Math.PI / 2 + 0.25), dark, [0.097, 0, 0.332]);
    this.#links.get(TORSO_LINK)?.add(
      solid(body(CHEST), white, [-0.055, 0, 0]),
      solid(body(HIPS), white, [-0.055, 0, 0]),
      ...[0.092, 0.122].map((z) => solid(drum(0.088, 0.034, 0.015).scale(0.8, 1, 1), dark, [-0.042, 0, z])),
      heart,
      bezel,
    );
  }
}

function placed(object, { xyz, rpy }) {
  object.position.set(...xyz);
  object.rotation.set(...rpy, "ZYX");
  return object;
}

function shell({ shape, size, material }) {
  if (shape === "sphere") return ball(size[0]);
  if (shape === "box") return roundedBox(size, 0.48 * Math.min(...size));
  const [radius, length] = size;
  if (radius < 0.02) return drum(1.08 * radius, length + radius, 0.8 * radius); // a finger
  if (material === "dark") return drum(1.08 * radius, length, Math.min(0.85 * radius, 0.45 * length));
  return drum(1.15 * radius, length + 0.3 * radius, Math.min(0.7 * radius, 0.45 * length), 0.1);
}
