// The cameras, with the tracked objects and the user's skeleton drawn over them.

import { $, fill, make, write } from "./dom.js";
import { on, viewOnly, watch } from "./link.js";

const GESTURE_SHOWN = 4000; // ms
const CAMERAS = { left_eye_cam: "eye", user_cam: "user" };
const BONES = [
  ["left_shoulder", "right_shoulder"], ["left_hip", "right_hip"], ["left_eye", "nose", "right_eye"],
  ...["left", "right"].flatMap((side) =>
    [["shoulder", "elbow", "wrist", "index"], ["shoulder", "hip", "knee", "ankle"], ["eye", "ear"]]
      .map((parts) => parts.map((part) => `${side}_${part}`))),
];

const figures = (camera) => document.querySelectorAll(`[data-camera="${camera}"]`);

for (const [tag, camera] of [["EYE ", "eye"], ["USER", "user"], ["VIEW", "view"]]) {
  let url = "";
  on(tag, (jpeg) => {
    const old = url;
    setTimeout(() => URL.revokeObjectURL(old), 2000); // It may still be loading.
    url = jpeg.byteLength ? URL.createObjectURL(new Blob([jpeg], { type: "image/jpeg" })) : "";
    for (const figure of figures(camera)) {
      figure.classList.toggle("live", Boolean(url));
      if (url) figure.querySelector("img").src = url;
    }
  });
}

watch("boxes", ({ boxes }) => {
  for (const figure of figures("eye")) {
    const teachable = !viewOnly && figure.closest("#sight");
    fill(figure.querySelector(".boxes"), boxes, ({ id, name, box: [left, top, right, bottom] }) => {
      const box = make(teachable ? "button.box" : "div.box", { "data-id": id }, make("span", name || "?"));
      box.classList.toggle("unnamed", !name);
      if (teachable) box.setAttribute("aria-label", `Teach a name for ${name ? `the ${name}` : "an unnamed object"}`);
      box.style.inset = [top, 1 - right, 1 - bottom, left].map((part) => `${100 * part}%`).join(" ");
      return box;
    });
    spreadLabels(figure);
  }
});

// A name that would cover another goes below its box, or else is left out.
function spreadLabels(figure) {
  const placed = [];
  const covers = (a) => placed.some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom);
  for (const label of figure.querySelectorAll(".box span")) {
    for (const place of ["above", "below", "left-out"]) {
      label.className = place;
      if (!covers(label.getBoundingClientRect())) break;
    }
    if (label.className !== "left-out") placed.push(label.getBoundingClientRect());
  }
}

const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => spreadLabels(target)));
for (const figure of figures("eye")) resizes.observe(figure);

watch("skeleton", ({ skeleton }) => {
  for (const camera of Object.values(CAMERAS)) {
    const points = CAMERAS[skeleton?.camera] === camera ? skeleton.points : {};
    const pairs = BONES.flatMap((chain) => chain.slice(1).map((name, i) => [points[chain[i]], points[name]]));
    const paths = {
      bones: pairs.filter(([a, b]) => a && b).map(([a, b]) => `M${a}L${b}`),
      joints: BONES.flat().filter((name) => points[name]).map((name) => `M${points[name]}h0`),
    };
    for (const figure of figures(camera)) {
      for (const [kind, path] of Object.entries(paths)) figure.querySelector(`.${kind}`).setAttribute("d", path.join(""));
    }
  }
});

let gestureTimer;
watch("gesture", ({ gesture, objects = [] }) => {
  const meant = objects.filter(({ id }) => gesture?.object_ids.includes(id)).map(({ name }) => name).join(" or ");
  write($("gesture"), gesture ? `${gesture.name}${meant && ` at ${meant}`}` : "");
  clearTimeout(gestureTimer);
  gestureTimer = setTimeout(() => write($("gesture"), ""), GESTURE_SHOWN);
});
