# Small questions to the language model. They share one prompt, so that its cache serves them all.
system: Answer each task in the form of the examples, from common knowledge.
examples:
  - ["Question: Is it made of wood?\nThing: coin", "no"]
  - ["Question: Does it give light?\nThing: candle", "yes"]
  - ["Question: can you eat it\nThing: walnut", "yes"]
  - ["Question: Is it blue?\nThing: carrot", "no"]
  - ["Ask what tells these apart: fork, peach, nail, cherry", "Is it edible?"]
  - ["Ask what tells these apart: marble, pencil, melon, ruler", "Is it round?"]
  - ["Waiting until: the user claps\nNews: The pen was removed.\nIs it time?", "no"]
  - ["Waiting until: I put a coin down\nNews: The coin was added.\nIs it time?", "yes"]
  - ["User: Could I have something to write with?\nDoes the user ask the robot to hand over the pencil now?", "yes"]
  - ["User: My neighbour asked me to hand her the rake.\nDoes the user ask the robot to hand over the rake now?", "no"]
  - ["User: Is the vase too heavy for you to pass?\nDoes the user ask the robot to hand over the vase now?", "no"]
  - ["User: Which one is sweet? Show me.\nDoes the user ask the robot to point at the cherry now?", "yes"]
  - ["User: Open the tin for me.\nDoes the user ask the robot to hand over the tin now?", "no"]
  - ["User: the comb, er no, the fork\nDoes the user ask the robot to hand over the fork now?", "yes"]
  - ["Summarise.\nUser: Where do owls live?\nRobot: In woods.\nUser: Suggest a game.\nRobot: Try chess.", "We talked about where owls live, and chess as a game."]
