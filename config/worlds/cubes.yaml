# A table with four cubes to stack. Metres and degrees; docs/avatar.md explains the keys.
version: 1
start: {at: [0, 0], heading: 0, pitch: -20}
floor: "#9aa3ad"
ceiling: white
suggestions:
  - Put the red cube on the blue one.
  - Stack all four, with yellow at the bottom and red on top.
  - Pick up the leftmost cube.
  - Make the green cube twice as big.
walls:
  - points: [[3.6, -3], [-2.5, -3], [-2.5, 3], [3.6, 3]]
    colour: "#e6e0d4"
  - points: [[3.6, 3], [3.6, -3]]
    colour: "#a9c2cc"
objects:
  - id: table
    name: table
    at: [1.05, 0]
    colour: "#c89b68"
    parts:
      - {size: [0.8, 1.5, 0.04], at: [0, 0, 0.88]}
      - {size: [0.66, 1.36, 0.08], at: [0, 0, 0.82], colour: "#a87c4e"}
      - {size: [0.06, 0.06, 0.86], at: [0.32, 0.67, 0.43], colour: "#a87c4e"}
      - {size: [0.06, 0.06, 0.86], at: [0.32, -0.67, 0.43], colour: "#a87c4e"}
      - {size: [0.06, 0.06, 0.86], at: [-0.32, 0.67, 0.43], colour: "#a87c4e"}
      - {size: [0.06, 0.06, 0.86], at: [-0.32, -0.67, 0.43], colour: "#a87c4e"}
  - {id: red-cube, name: cube, colour: red, size: 0.14, at: [1.05, 0.48], takeable: true}
  - {id: green-cube, name: cube, colour: green, size: 0.14, at: [1.05, 0.16], takeable: true}
  - {id: blue-cube, name: cube, colour: blue, size: 0.14, at: [1.05, -0.16], takeable: true}
  - {id: yellow-cube, name: cube, colour: yellow, size: 0.14, at: [1.05, -0.48], takeable: true}
  - id: window
    name: window
    at: [3.5, 0, 0.88]
    parts:
      - {size: [0.12, 2.5, 0.04], at: [0, 0, 0], colour: white}
      - {size: [0.04, 2.4, 1.4], at: [0.04, 0, 0.7], colour: white}
      - {size: [0.01, 2.28, 1.28], at: [0.015, 0, 0.7], colour: "#7ba6cc", glows: true}
      - {size: [0.01, 2.28, 0.3], at: [0.005, 0, 0.21], colour: "#5c8a54", glows: true}
      - {size: [0.03, 0.05, 1.3], at: [0, 0.39, 0.7], colour: white}
      - {size: [0.03, 0.05, 1.3], at: [0, -0.39, 0.7], colour: white}
