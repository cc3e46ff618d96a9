// The LED face: a dark visor on the head, painted with the simulator's patterns.
import * as THREE from "./three.module.min.js";
import { approach, colour, painted, solid } from "./shapes.js";

const PIXELS = 384;
const HALF = { y: 0.104, z: 0.093 }; // of the visor, in m
const SPAN = 0.22; // m that the texture covers
const SHRINK = 0.9; // keeps raised brows on the visor
const SYLLABLES = [0.9, 0.35, 0.7, 0.15, 1, 0.5, 0.1, 0.75, 0.3]; // how far the mouth opens
const SYLLABLE = 150; // ms

export class Face {
  /** The colour of the LEDs, which other lights on the robot share. */
  glow = new THREE.Color();
  eyesShut = false;
  #model;
  #look;
  #speaking = false;
  #leds = [];
  #rgb = [];
  #painted = "";
  #texture = painted(PIXELS, PIXELS, () => {});

  constructor(model) {
    this.#model = model;
    const glass = new THREE.MeshPhongMaterial({
      color: 0x05070c, specular: 0x14181f, shininess: 30,
      emissive: 0xffffff, emissiveMap: this.#texture,
    });
    this.mesh = solid(visor(model.radius + 0.003), glass, model.centre);
    this.mesh.rotation.y = -model.upturn - 0.1; // The page looks on from higher up than a seated user.
    this.show("neutral", "idle");
  }

  /** Listening and thinking take the place of the emotion while they last. True if that shows. */
  show(expression, activity) {
    const [look, speaking] = [this.#look, this.#speaking];
    const { looks, attention } = this.#model;
    const name = attention.includes(activity) ? activity : expression;
    this.#look = Object.hasOwn(looks, name) ? looks[name] : looks.neutral;
    this.#speaking = activity === "speaking";
    return look !== this.#look || speaking !== this.#speaking;
  }

  /** True while it has more to show. Unless `lively`, a speaking mouth just stays open. */
  step(share, time, lively) {
    const morphing = approach(this.#leds, this.#look.leds.flat(), share, 3e-4);
    const fading = approach(this.#rgb, this.#look.colour, share, 0.02);
    const syllable = lively ? SYLLABLES[Math.floor(time / SYLLABLE) % SYLLABLES.length] : 0.7;
    const open = this.#speaking ? syllable : 0;
    const picture = String([this.#leds, this.#rgb, open, this.eyesShut]);
    if (picture !== this.#painted) this.#paint(open);
    this.#painted = picture;
    return morphing || fading || (this.#speaking && lively);
  }

  #paint(open) {
    const pen = this.#texture.image.getContext("2d");
    const brightest = Math.max(...this.#rgb);
    const tint = (white) => this.#rgb.map((part) => white + ((1 - white) * part) / brightest);
    const css = (white, alpha = 1) => `rgba(${tint(white).map((part) => Math.round(255 * part))},${alpha})`;
    const oval = (y, z, wide, high, fill) => {
      pen.fillStyle = fill;
      pen.beginPath();
      pen.ellipse(y, z, wide, high, 0, 0, 2 * Math.PI);
      pen.fill();
    };
    const halo = (y, z, radius, alpha) => {
      const fade = pen.createRadialGradient(y, z, 0, y, z, radius);
      fade.addColorStop(0, css(0.05, alpha));
      fade.addColorStop(1, css(0.05, 0));
      oval(y, z, radius, radius, fade);
    };
    this.glow.copy(colour(tint(0.25)));

    pen.resetTransform();
    pen.fillStyle = "#080c14";
    pen.fillRect(0, 0, PIXELS, PIXELS);
    const scale = (SHRINK * PIXELS) / SPAN / 1000; // From here on in mm, with z up.
    pen.setTransform(scale, 0, 0, -scale, PIXELS / 2, PIXELS / 2);
    const leds = this.#opened(open);
    for (const [y, z] of leds) halo(y, z, 15, 0.3);
    for (const [y, z] of leds) oval(y, z, 4.3, 4.3, css(0.55));
    for (const [y, z] of this.#model.eyes.map((eye) => eye.map((part) => 1000 * part))) {
      halo(y, z, this.eyesShut ? 20 : 36, 0.75);
      oval(y, z - 2, 17.5, this.eyesShut ? 3 : 20, css(0.55));
      if (!this.eyesShut) oval(y - 5, z + 7, 5, 6, "#fff");
    }
    this.#texture.needsUpdate = true;
  }

  /** [y, z] of each LED in mm. An open mouth gets a second row as its lower lip. */
  #opened(open) {
    const count = this.#leds.length / 2;
    const first = count - this.#model.mouth_leds;
    const leds = Array.from({ length: count }, (_, n) => [1000 * this.#leds[2 * n], 1000 * this.#leds[2 * n + 1]]);
    const mouth = leds.slice(first);
    if (!open) return leds;
    const last = mouth.length - 1;
    if (Math.abs(mouth[0][0] - mouth[last][0]) < 20) { // a ring, which is open already
      const middle = mouth.reduce((sum, [, z]) => sum + z, 0) / mouth.length;
      for (const led of mouth) led[1] = middle + (led[1] - middle) * (0.5 + 0.5 * open);
      return leds;
    }
    const gap = (n) => open * Math.sin((Math.PI * n) / last) ** 0.7;
    const lower = mouth.slice(1, last).map(([y, z], n) => [y, z - 17 * gap(n + 1)]);
    mouth.forEach((led, n) => { led[1] += 5 * gap(n); });
    return [...leds, ...lower];
  }
}

/** A rounded patch of the head's sphere about +x, with the texture projected straight onto it. */
function visor(radius) {
  const geometry = new THREE.RingGeometry(0, 1, 48, 6);
  const { position, normal, uv } = geometry.attributes;
  for (let index = 0; index < position.count; index++) {
    const [u, v] = [position.getX(index), position.getY(index)];
    const squarer = Math.hypot(u, v) / ((Math.abs(u) ** 2.6 + Math.abs(v) ** 2.6) ** (1 / 2.6) || 1);
    const [y, z] = [u * squarer * HALF.y, v * squarer * HALF.z];
    const x = Math.sqrt(radius ** 2 - y * y - z * z);
    position.setXYZ(index, x, y, z);
    normal.setXYZ(index, x / radius, y / radius, z / radius);
    uv.setXY(index, 0.5 + y / SPAN, 0.5 + z / SPAN);
  }
  return geometry;
}
