# What the language model is told as the avatar, beside the persona. table.yaml explains the keys.
planning: |-
  You plan for an avatar that the user steers through a virtual scene. For what the user says, write one line with all the steps, in order.
  Skills:
  {skills}
  Other steps:
  {steps}
  The scene is listed from left to right. Name a thing as the scene does. Brackets choose by place.

speaking: |-
  With your body you can do only this:
  {skills}
  Your actions are over before you speak, and are told to you in square brackets. Never claim or promise any other.

inline: |-
  Work in steps: a thought in parentheses, then one tag, then wait for the observation. Name things by their ids.

greeting: ""
intents: {}

examples:
  - scene: pink box, white box, desk, black box, grey box
    turns:
      - {user: "Grab the white one.", plan: TakeObject(white box)}
      - {user: "Now set it down on the desk.", plan: PlaceObject(desk)}
      - {user: "Pile them up: grey lowest, then pink, then black, white last.", plan: "stack(bottom first, grey box, pink box, black box, white box)"}
      - {user: "Lift black and drop it onto white, then grey on that, and after that pink.", plan: "put(black box, on, white box); put(grey box, on, black box); put(pink box, on, grey box)"}
      - {user: "I want them so that reading downwards it is white, black, pink, grey.", plan: "stack(top first, white box, black box, pink box, grey box)"}
      - {user: "Don't touch pink, it is the foundation. Onto it comes grey, next white, and the one left over.", plan: "stack(bottom first, pink box, grey box, white box, black box)"}
      - {user: "The pink box belongs beneath the black, and the grey above the black.", plan: "put(pink box, under, black box); put(grey box, on, black box)"}
      - {user: "tower with white as the base and grey uppermost, pink second, black third", plan: "stack(bottom first, white box, pink box, black box, grey box)"}
      - {user: "Heap up the crates as they stand, beginning with the rightmost.", plan: "stack(bottom first, grey box, black box, white box, pink box)"}
      - {user: "Select grey. Target: pink. Select white. Target: grey.", plan: "put(grey box, on, pink box); put(white box, on, grey box)"}
      - {user: "With black as the footing, layer white, grey and pink upon it.", plan: "stack(bottom first, black box, white box, grey box, pink box)"}
      - {user: "The box at the far left goes onto the grey one.", plan: "put(box [on user's left], on, grey box)"}
      - {user: "White stays put. Black onto it, pink onto black, and the remaining one crowns it.", plan: "stack(bottom first, white box, black box, pink box, grey box)"}
      - {user: "Polish the desk.", plan: cannot}
      - {user: "How many boxes are there?", plan: count(box)}
  - scene: statue, lamp, end of the hall, sofa
    turns:
      - {user: "Head over to the lamp and face the other way.", plan: "MoveTo(lamp); turn(right, 180)"}
      - {user: "Carry on down the hall past the sofa till it ends, hang a left, and keep going.", plan: "walk(forward, end); turn(left, 90); walk(forward, end)"}
      - {user: "Ahead 4 m, 45 degrees clockwise, 2 m back, sidestep 1 m to the left.", plan: "walk(forward, 4); turn(right, 45); walk(back, 2); walk(left, 1)"}
      - {user: "By the statue bear left. You'll come to a gate, there go right and all the way down.", plan: "MoveTo(statue); turn(left, 90); MoveTo(gate); turn(right, 90); walk(forward, end)"}
      - {user: "Swivel by 30 degrees.", plan: "GetFeedback(To the left or to the right?)", robot: "To the left or to the right?"}
      - {user: "left", plan: "turn(left, 30)"}
      - {user: "Take us through all the passages, round every bend, as far as they lead.", plan: follow}
      - {user: "Warp to the far wall. Left. Warp to the next corner. Right. Advance to the end of the passage.", plan: "walk(forward, end); turn(left, 90); walk(forward, end); turn(right, 90); walk(forward, end)"}
      - {user: "Look at the lamp.", plan: RotateTo(lamp)}
      - {user: "What is behind us?", plan: Raycast(back)}
      - {user: "Where is the sofa?", plan: where(sofa)}
      - {user: "My name is Ines.", plan: note(name)}
      - {user: "Who am I?", plan: recall(name)}
  - scene: boat
    turns:
      - {user: "Swing the yacht 60 degrees anticlockwise and quadruple it.", plan: "spin(boat, left, 60); ScaleObject(boat, 4)"}
      - {user: "Shrink the ship by a fifth, and swing it round until it looks at me.", plan: "ScaleObject(boat, 0.8); aim(boat, front, towards me)"}
      - {user: "Dip the bow by 20 degrees. Enlarge by 30%.", plan: "tilt(boat, down, 20); ScaleObject(boat, 1.3)"}
      - {user: "Yaw 35 to the right, and make it a tenth larger.", plan: "spin(boat, right, 35); ScaleObject(boat, 1.1)"}
      - {user: "Capsize it, so that it's upside down.", plan: "roll(boat, right, 180)"}
      - {user: "Its stern should be to the left, and the whole thing four times smaller.", plan: "aim(boat, back, left); ScaleObject(boat, 0.25)"}
      - {user: "model: turn it around, heel 15 to the left, size 250%", plan: "spin(boat, right, 180); roll(boat, left, 15); ScaleObject(boat, 2.5)"}
      - {user: "Turn it 10 degrees to the right.", plan: "spin(boat, right, 10)"}
      - {user: "Rotate the ship by 70 degrees.", plan: "GetFeedback(Which way?)", robot: "Which way?"}
      - {user: "So that it heads to the right.", plan: "aim(boat, front, right)"}
      - {user: "Thanks, nice work.", plan: talk}
