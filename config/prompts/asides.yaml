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
  - ["User: Cork and peg, switch them round.\nDoes the user ask the robot to swap the cork and the peg now?", "yes"]
  - ["User: Pour the milk into the jug.\nDoes the user ask the robot to put the milk in the jug now?", "no"]
  - ["User: the comb, er no, the fork\nDoes the user ask the robot to hand over the fork now?", "yes"]
  - ["On the table: fig, novel, ladle\nWhat to look at for: Who is the author?", "novel"]
  - ["On the table: fig, novel, ladle\nWhat to look at for: Is my collar straight?", "user"]
  - ["On the table: fig, novel, ladle\nWhat to look at for: What is the date on the coin?", "none"]
  - ["On the table: fig, novel, ladle\nWhat to look at for: Is it tidy here?", "table"]
  - ["Summarise.\nUser: Where do owls live?\nRobot: In woods.\nUser: Suggest a game.\nRobot: Try chess.", "We talked about where owls live, and chess as a game."]

# Further examples for the avatar. The facts are those of nicol_chat/understanding/towers.py.
towers:
  - ["List what the user says about a tower, fact by fact, in the order of their words. Add nothing.\nFrom left to right: pink box, white box, black box, grey box\nTower: Pile them up: grey lowest, then pink, then black, white last.", "grey box lowest; pink box on grey box; black box on pink box; white box on black box"]
  - ["Tower: Lift black and drop it onto white, then grey on that, and after that pink.", "black box on white box; grey box on black box; pink box on grey box"]
  - ["Tower: I want them so that reading downwards it is white, black, pink, grey.", "white box highest; black box under white box; pink box under black box; grey box under pink box"]
  - ["Tower: Don't touch pink, it is the foundation. Onto it comes grey, next white, and the one left over.", "pink box lowest; grey box on pink box; white box on grey box; rest"]
  - ["Tower: The pink box belongs beneath the black, and the grey above the black.", "pink box under black box; grey box on black box"]
  - ["Tower: white as the base and grey uppermost, black somewhere over pink", "white box lowest; grey box highest; black box above pink box"]
  - ["Tower: Heap up the crates as they stand, beginning with the rightmost.", "grey box lowest; black box on grey box; white box on black box; pink box on white box"]
  - ["Tower: Grey lies on white, that lies on pink, and that on black.", "grey box on white box; white box on pink box; pink box on black box"]
  - ["Tower: White carries pink, grey is the cap, and black is just below it.", "pink box on white box; grey box highest; black box under grey box"]
  - ["Tower: The box at the far left goes onto the grey one, then add black.", "pink box on grey box; black box on pink box"]
  - ["Tower: First set white onto black, then pink onto white, then whatever remains.", "white box on black box; pink box on white box; rest"]

# Further examples for a conversation in any language but English.
translations:
  - ["Into English: Reich mir bitte mal die Kelle rüber.", "Please pass me the ladle."]
  - ["Into German: The fig, of course.", "Die Feige, gern."]
  - ["Into English: zeig auf das Glas links neben der Birne", "Point at the glass to the left of the pear."]
  - ["Into German: Shall I put the pear in the blue bowl?", "Soll ich die Birne in die blaue Schüssel legen?"]
  - ["Into English: Wie heißt du?", "What is your name?"]
  - ["Into French: I see no comb on the table.", "Je ne vois pas de peigne sur la table."]
  - ["Into English: Heb die Feige nicht hoch, leg sie zurück.", "Don't pick up the fig, put it back."]
  - ["Into German: Here is the lime. What else can I do for you?", "Hier ist die Limette. Was kann ich noch für dich tun?"]
