# Three corridors in a row, with three landmarks, one and none. The first corner turns right, the
# second left. Metres and degrees; docs/avatar.md explains the keys.
version: 1
start: {at: [0, 0], heading: 0}
floor: "#7d8087"
ceiling: white
suggestions:
  - Go to the end of the corridor.
  - Turn 90 degrees.
  - Walk to the plant, then turn around.
  - Go to the painting, turn right and walk on to the door.
walls:
  - points: [[10.8, -1.2], [-1.5, -1.2], [-1.5, 1.2], [13.2, 1.2], [13.2, -1.2]]
    colour: "#f4e8cf"
  - points: [[13.2, -1.2], [13.2, -8.8]]
    colour: "#bfdbe8"
  - points: [[10.8, -1.2], [10.8, -11.2], [13.2, -11.2]]
    colour: "#bfdbe8"
  - points: [[13.2, -8.8], [23.2, -8.8], [23.2, -11.2], [13.2, -11.2]]
    colour: "#cfe3c0"
objects:
  - id: bench
    name: bench
    colour: brown
    at: [3.8, 0.92]
    parts:
      - {size: [1.5, 0.4, 0.05], at: [0, 0, 0.44]}
      - {size: [1.5, 0.04, 0.22], at: [0, 0.19, 0.72]}
      - {size: [0.05, 0.36, 0.42], at: [0.62, 0, 0.21], colour: black}
      - {size: [0.05, 0.36, 0.42], at: [-0.62, 0, 0.21], colour: black}
      - {size: [0.05, 0.02, 0.4], at: [0.62, 0.21, 0.6], colour: black}
      - {size: [0.05, 0.02, 0.4], at: [-0.62, 0.21, 0.6], colour: black}
  - id: plant
    name: plant
    colour: green
    at: [7, -0.82]
    parts:
      - {shape: cylinder, size: [0.36, 0.36, 0.42], at: [0, 0, 0.21], colour: "#b9643c"}
      - {shape: cylinder, size: [0.4, 0.4, 0.06], at: [0, 0, 0.41], colour: "#a55632"}
      - {shape: cylinder, size: [0.04, 0.04, 0.6], at: [0, 0, 0.7], colour: brown}
      - {shape: sphere, size: 0.5, at: [0, 0, 1.1]}
      - {shape: sphere, size: 0.36, at: [-0.06, 0.12, 1.36], colour: "#55b85a"}
      - {shape: sphere, size: 0.32, at: [0.04, -0.12, 1.32], colour: "#2f8f42"}
  - id: painting
    name: painting
    at: [13.12, 0, 1.05]
    parts:
      - {size: [0.04, 1.5, 1.1], colour: "#4a3422"}
      - {size: [0.01, 1.36, 0.96], at: [-0.02, 0, 0], colour: "#f0a860"}
      - {size: [0.01, 1.36, 0.36], at: [-0.036, 0, -0.3], colour: "#27628f"}
      - {shape: cylinder, size: [0.42, 0.42, 0.01], at: [-0.028, -0.22, -0.02], turn: [0, 90, 0], colour: "#fff0b8"}
  - id: door
    name: door
    colour: red
    at: [12, -11.1]
    parts:
      - {size: [1.16, 0.04, 2.16], at: [0, 0, 1.08], colour: white}
      - {size: [1, 0.04, 2.08], at: [0, 0.015, 1.04]}
      - {size: [0.6, 0.02, 0.6], at: [0, 0.035, 1.55], colour: "#cfe6f2"}
      - {size: [0.14, 0.04, 0.03], at: [-0.36, 0.06, 1.02], colour: "#d8d8d8"}
places:
  - {id: start, name: start, at: [0, 0]}
  - {id: end-1, name: end of the first corridor, at: [12, 0], heading: 0}
  - {id: end-2, name: end of the second corridor, at: [12, -10], heading: -90}
  - {id: end-3, name: end of the third corridor, at: [22, -10], heading: 0}
