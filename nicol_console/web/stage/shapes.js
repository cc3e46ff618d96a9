// Rounded shapes and painted textures. Lengths are in m, and z is up.
import * as THREE from "./three.module.min.js";
import { software } from "./graphics.js";

/** From red, green and blue of 0 to 1, as the URDF and the simulator give them. */
export const colour = (rgb) => new THREE.Color().setRGB(...rgb, THREE.SRGBColorSpace);

export const plastic = (color, shininess = 40, specular = 0x303030) =>
  new THREE.MeshPhongMaterial({ color, shininess, specular });

/** Unlit and see-through. */
export const film = (options) =>
  new THREE.MeshBasicMaterial({ transparent: true, depthWrite: false, ...options });

export function solid(geometry, material, position = [0, 0, 0]) {
  const mesh = new THREE.Mesh(geometry, material);
  mesh.position.set(...position);
  mesh.castShadow = !material.transparent;
  return mesh;
}

/** Of the polygon that stands for a circle. In software, triangles cost as much as pixels. */
export const sides = (radius) => 2 * Math.round((software ? 40 : 68) * radius ** 0.52);

export const ball = (radius) => new THREE.SphereGeometry(radius, sides(radius), Math.ceil(0.6 * sides(radius)));

/** Points [radius, z] from the bottom up, turned about z. */
export const turned = (profile, count) =>
  new THREE.LatheGeometry(profile.map((point) => new THREE.Vector2(...point)), count).rotateX(Math.PI / 2);

/** A cylinder along z with rounded rims. `swell` widens its middle by that share. */
export function drum(radius, length, rim, swell = 0) {
  const steps = Math.max(1, Math.round(sides(radius) / 6));
  const straight = length / 2 - rim;
  const lower = [[0, -length / 2]];
  for (let step = 0; step <= steps; step++) {
    const angle = (step / steps) * (Math.PI / 2);
    lower.push([radius - rim + rim * Math.sin(angle), -straight - rim * Math.cos(angle)]);
  }
  for (const t of swell ? [0.45] : []) lower.push([radius * (1 + swell * (1 - t * t)), -straight * t]);
  const upper = lower.map(([r, z]) => [r, -z]).reverse();
  return turned([...lower, ...upper], sides(radius));
}

export function roundedBox(size, radius) {
  const geometry = new THREE.BoxGeometry(1, 1, 1, 5, 5, 5);
  const { position, normal } = geometry.attributes;
  const core = new THREE.Vector3(...size).multiplyScalar(0.5).subScalar(radius);
  const [point, out] = [new THREE.Vector3(), new THREE.Vector3()];
  for (let index = 0; index < position.count; index++) {
    // The middle cell of each side stays flat, and the two around it bend over the edge.
    point.fromBufferAttribute(position, index);
    const corner = new THREE.Vector3(...point.toArray().map(Math.sign));
    out.copy(point).addScaledVector(corner, -0.1).normalize();
    normal.setXYZ(index, ...out);
    position.setXYZ(index, ...corner.multiply(core).addScaledVector(out, radius));
  }
  return geometry;
}

export function painted(width, height, paint) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  paint(canvas.getContext("2d"));
  const filter = software ? { minFilter: THREE.LinearFilter, generateMipmaps: false } : { anisotropy: 8 };
  return Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace }, filter);
}

let spot;

/** A soft disc of radius 1 that lies flat: a shadow, or a pool of light. */
export function blur(color, opacity) {
  spot ??= painted(64, 64, (pen) => {
    const fade = pen.createRadialGradient(32, 32, 0, 32, 32, 32);
    for (let step = 0; step <= 8; step++) {
      fade.addColorStop(step / 8, `rgba(255,255,255,${(1 + Math.cos((Math.PI * step) / 8)) / 2})`);
    }
    pen.fillStyle = fade;
    pen.fillRect(0, 0, 64, 64);
  });
  return new THREE.Mesh(new THREE.PlaneGeometry(2, 2), film({ color, opacity, map: spot }));
}

/** Moves the numbers in `now` a share of the way to `goal`. True while some way is left. */
export function approach(now, goal, share, near = 1e-3) {
  let moving = false;
  for (const key of Object.keys(goal)) {
    const left = (goal[key] - (now[key] ?? goal[key])) * (1 - share);
    const far = Math.abs(left) > near;
    now[key] = far ? goal[key] - left : goal[key];
    moving ||= far;
  }
  return moving;
}
