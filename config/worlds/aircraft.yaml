# A hovering model to rotate and scale. Metres and degrees; docs/avatar.md explains the keys.
version: 1
start: {at: [0, 0], heading: 0, pitch: -14}
height: 7
floor: "#66707c"
ceiling: "#cfd6de"
suggestions:
  - Turn the aircraft so that it faces me.
  - Make it twice as big.
  - Tilt its nose up by 30 degrees.
  - Roll it upside down and halve its size.
walls:
  - points: [[-5, -7], [9, -7], [9, 7], [-5, 7], [-5, -7]]
    colour: "#9fb4c8"
objects:
  - id: aircraft
    name: aircraft
    at: [2.3, 0, 0.8]
    colour: white
    adjustable: true
    front: nose
    parts:
      - {shape: cylinder, size: [0.17, 0.17, 0.8], at: [0.1, 0, 0], turn: [0, 90, 0]}
      - {shape: sphere, size: [0.44, 0.17, 0.17], at: [0.5, 0, 0]}
      - {shape: sphere, size: [0.9, 0.17, 0.17], at: [-0.3, 0, 0]}
      - {shape: sphere, size: [0.18, 0.11, 0.09], at: [0.58, 0, 0.046], colour: "#1d2c44"}
      - {size: [0.78, 0.172, 0.018], at: [0.08, 0, 0.02], colour: "#1d2c44"}
      # Wings, with their tips and engines
      - {size: [0.2, 0.8, 0.02], at: [0, 0.37, -0.01], turn: [5, 0, 22], colour: "#dfe3e8"}
      - {size: [0.2, 0.8, 0.02], at: [0, -0.37, -0.01], turn: [-5, 0, -22], colour: "#dfe3e8"}
      - {size: [0.2, 0.014, 0.1], at: [-0.149, 0.739, 0.062], turn: [-12, 0, 22], colour: red}
      - {size: [0.2, 0.014, 0.1], at: [-0.149, -0.739, 0.062], turn: [12, 0, -22], colour: red}
      - {shape: cylinder, size: [0.1, 0.1, 0.2], at: [0.14, 0.28, -0.075], turn: [0, 90, 0], colour: blue}
      - {shape: cylinder, size: [0.1, 0.1, 0.2], at: [0.14, -0.28, -0.075], turn: [0, 90, 0], colour: blue}
      - {shape: cylinder, size: [0.075, 0.075, 0.21], at: [0.14, 0.28, -0.075], turn: [0, 90, 0], colour: black}
      - {shape: cylinder, size: [0.075, 0.075, 0.21], at: [0.14, -0.28, -0.075], turn: [0, 90, 0], colour: black}
      # Tail
      - {size: [0.11, 0.3, 0.014], at: [-0.63, 0.14, 0.02], turn: [4, 0, 26], colour: blue}
      - {size: [0.11, 0.3, 0.014], at: [-0.63, -0.14, 0.02], turn: [-4, 0, -26], colour: blue}
      - {size: [0.16, 0.02, 0.3], at: [-0.61, 0, 0.16], turn: [0, -28, 0], colour: red}
