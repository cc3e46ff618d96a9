// What every page tells: who the robot is, and whether it is recording.

import { $, write } from "./dom.js";
import { participant, watch } from "./link.js";

const MEDIA = { audio: "sound", video: "video" };

watch("recording", ({ recording }) => {
  write($("recording"), `Recording ${recording.map((kind) => MEDIA[kind] ?? kind).join(" and ")}`);
  $("recording").hidden = !recording.length;
});

watch("robot_name", ({ robot_name: name }) => {
  write($("hello"), name ? `Hello, I am ${name}.` : "Hello.");
  write($("robot-name"), name);
  document.title = name || (participant ? "Robot" : "Console");
});
