# What lies on the simulated table at the start. Metres; x is towards the user, y to the robot's left.
version: 1
objects:
  - {name: banana, x: 0.52, y: 0.38}
  - {name: pear, x: 0.55, y: 0.13}
  - {name: lemon, x: 0.52, y: -0.1}
  - {name: red bowl, x: 0.55, y: -0.35}
