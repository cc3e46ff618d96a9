// Puts the page together.

import { $, notify } from "./dom.js";
import { api, connect, state, viewOnly, watch } from "./link.js";
import "./header.js";
import "./health.js";
import "./pictures.js";
import "./transcript.js";

document.body.classList.toggle("view-only", viewOnly);
for (const control of viewOnly ? document.querySelectorAll("[data-control]") : []) control.remove();
if (!viewOnly) {
  const parts = ["composer", "controls", "devices", "memory", "operator", "sight", "stop", "study", "tabs"];
  await Promise.all(parts.map((name) => import(`./${name}.js`)));
}

function edit({ id, name, x, y, remove }) {
  if (!id) return api("POST", "scene/objects", { name, x, y });
  const route = `scene/objects/${encodeURIComponent(id)}`;
  return remove ? api("DELETE", route) : api("PUT", route, { x, y });
}

// Its library is large, and neither the avatar nor the stop button is to wait for it.
let loading = false;
watch("avatar", async ({ avatar }) => {
  document.body.classList.toggle("avatar", avatar);
  if (avatar || loading) return;
  loading = true;
  const { Stage } = await import("./stage/stage.js");
  const stage = new Stage($("stage"), { editable: !viewOnly, onEdit: edit, onNotice: notify });
  stage.update(state);
  watch("joints planned expression activity objects truth user body can_edit", (_, changes) => stage.update(changes));
});
connect();
