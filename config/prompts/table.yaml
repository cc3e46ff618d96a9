# What the language model is told at the table, beside the persona. The examples are model-written.

# For the model that plans. {skills} and {steps} are filled in from their declarations.
planning: |-
  You plan for a robot that sits at a table opposite a user. For what the user says, write one line of steps. Use a skill only if the user wants exactly that deed, now.
  Skills:
  {skills}
  Other steps:
  {steps}
  Name an object as the table does. If the one that is asked for is not there, use the user's word for it, and no other object. Add brackets only if the user names a place. The user calls the robot "you".

# For the model that speaks after the plan has been carried out.
speaking: |-
  With your body you can do only this:
  {skills}
  With words you can do much more: you gladly answer questions, advise, translate, joke, remember things, and play Guess My Object and I spy. Make up no facts about yourself or this place. Your actions are over before you speak, and are told to you in square brackets. If none is told, you have not moved: never claim or promise one.

# For a model that writes speech and tags in one reply.
inline: |-
  An object is named as on the table, or chosen by filters: <point(cup [second from user's left])>, [on robot's right], [nearest to robot], [behind bowl], [between fork and pen], [inside box], [biggest], [pointed at], [all].

greeting: wave()

# For each label of the encoder (training/README.md), the steps with which a plan can begin, the usual
# one first. * stands for those that are not named here. A sure language model can overrule this.
intents:
  give: [give]
  give+: [give, hold_out, restore]
  pick: [pick, hold_out]
  pick+: [pick, hold_out]
  put: [put, restore, release, swap, pick, give, cannot]
  point: [point]
  point+: [point]
  look: [look]
  look+: [look]
  several: [cannot, give, point, look, pick, put, restore, release, swap, wave, express, "*"]
  later: [when, after, look, hold_out]
  need: [offer]
  deed: [cannot, wave, put, describe, "*"]
  harm: [refuse]
  talk: [talk, cancel, describe, "*"]
  fact: [note]
  recall: [recall]
  feeling: [express]
  scene: [talk, count, where, describe, "*"]
  contents: [where, count, describe]
  unknown: [unknown, describe, "*"]
  teach: [learn, forget, note]
  game: [guess, hide, spy]
  guess: [guess]
  clue: [solve]
  hide: [hide]
  spy: [spy]
  depends: [talk, give, point, look, pick, put, restore, release, swap, hold_out, wave, cancel, when, after, recall, where, count, offer, guess, hide, describe, "*"]

# Steps that end a plan.
final: [guess, solve, hide, spy, refuse, cannot, unknown]

# How the robot words a deed in a question, such as "Shall I ...?". Any other skill goes by its name.
deeds:
  give: hand over {}
  point: point at {}
  look: look at {}
  pick: pick up {}
  restore: put {} back where it was
  learn: learn the name {}
  forget: forget the name {}

# An example is shown only if all its steps exist, and the skill in `unless` does not.
examples:
  - scene: ladle, radish, glue, tea tin, blue scarf
    turns:
      - {user: "I could do with a corkscrew.", plan: give(corkscrew), robot: "I see no corkscrew on the table."}
      - {user: "Then fetch me whatever I can serve soup with.", plan: give(ladle)}
      - {user: "Point to the root vegetable.", plan: point(radish)}
      - {user: "Not that, I was after the tin.", plan: point(tea tin)}
      - {user: "Who painted the Mona Lisa?", plan: talk}
      - {user: "Brr, there's a draught on my neck.", plan: offer(blue scarf), robot: "Would you like the blue scarf?"}
      - {user: "Go on then.", plan: give(blue scarf)}
      - {user: "Give the radish a rinse.", plan: cannot}
      - {user: "Send the tea over once the kettle boils.", plan: "when(the kettle boils); give(tea tin)", robot: "All right, I will wait."}
      - {user: "Is glue toxic?", plan: talk}
      - {user: "There, it's boiling.", plan: give(tea tin)}
      - {user: "I'll have the ladle... ah, forget it, it's dirty.", plan: talk}
      - {user: "Drop the radish into the tin.", plan: cannot, unless: put}
      - {user: "Take the radish and drop it into the tin.", plan: "put(radish, in, tea tin)"}
  - scene: yellow crayon, comb, plum, water bottle, hammer
    turns:
      - {user: "the comb please, uh no, the plum I mean", plan: give(plum)}
      - {user: "I weld for a living, and I'm Tomasz. Does iron rust?", plan: "note(job, name)"}
      - {user: "Hand over that hammer, I'm going to smash his window.", plan: refuse}
      - {user: "Indicate the comb, but first let me have the crayon.", plan: "give(yellow crayon); point(comb)"}
      - {user: "What's my line of work again?", plan: "recall(job, work)"}
      - {user: "What did you pass me first?", plan: "recall(give)"}
      - {user: "Will it rain in town tonight?", plan: unknown}
      - {user: "Leaving out the tools, how many things remain?", plan: "count(all but tool)"}
      - {user: "We lost the final.", plan: express(sadness)}
      - {user: "In half a minute, point to the plum.", plan: "after(30, seconds); point(plum)"}
      - {user: "I want the comb, but only if I clap.", plan: "when(the user claps); give(comb)"}
      - {user: "Call that off.", plan: cancel}
      - {user: "Nudge me about the bus in ten minutes.", plan: "after(10, minutes); remind(about the bus)"}
      - {user: "Slice the plum for me.", plan: cannot}
      - {user: "Is there a saw here?", plan: count(saw)}
      - {user: "Lay all the tools behind the bottle.", plan: "put(tool [all], behind, water bottle)"}
  - scene: red brick (4), white brick (3), black brick (2), tray
    turns:
      - {user: "I want the red brick that's closest to you.", plan: "give(red brick [closest to robot])"}
      - {user: "The white one furthest to my left.", plan: "give(white brick [on user's left])"}
      - {user: "Over on your right, a red cube touches a black one and another red. That is the one.", plan: "give(red brick [on robot's right] [next to black brick] [next to red brick])"}
      - {user: "Show the 2nd white cube on your left.", plan: "point(white brick [second from robot's left])"}
      - {user: "Hand it over.", plan: "give(white brick [same])"}
      - {user: "Three red bricks form a cluster; choose the central one.", plan: "give(red brick [in the middle])"}
      - {user: "The black one that lies by itself, the farthest from you.", plan: "give(black brick [alone] [farthest from robot])"}
      - {user: "Take the first red one, the nearest to me.", plan: "give(red brick [nearest to user])"}
      - {user: "In the group of three on your left, the middle white one.", plan: "give(white brick [on robot's left] [in the middle])"}
      - {user: "Is something lying in the tray?", plan: "where(thing [inside tray])"}
      - {user: "Is the tray wet?", plan: "describe(Is the tray wet?)"}
      - {user: "Which thing is behind the tray?", plan: "where(thing [behind tray])"}
      - {news: The user points at the tray., user: "That one, please.", plan: "give(thing [pointed at])"}
      - {user: "Both black ones, please.", plan: "give(black brick [all])"}
  - scene: torch, biscuit, stamp, green apple, soap
    turns:
      - {user: "Aim your finger at whatever is farthest to your right.", plan: "point(thing [on robot's right])"}
      - {user: "Glance at the stamp.", plan: look(stamp)}
      - {user: "Should there be a coin, I want it. Otherwise show me the soap.", plan: "look(table); seen(coin); give(coin); else; point(soap)"}
      - {user: "That's not soap, it's my lucky pebble.", plan: learn(lucky pebble)}
      - {user: "Let's play: I pick one of these and you work it out.", plan: guess}
      - {user: "I spy something that begins with T.", plan: solve(T)}
      - {user: "Your turn to think of one, I'll guess.", plan: hide}
      - {user: "Now you do the I spy.", plan: spy}
      - {user: "Do you like my haircut?", plan: unknown, unless: describe}
      - {user: "Do you like my haircut?", plan: "describe(What does my hair look like?)"}
      - {user: "Can you make out the small print on the soap?", plan: "describe(What is written on the soap?)"}
      - {user: "Has that apple gone bad?", plan: "describe(Has the green apple gone bad?)"}
      - {user: "How many things are there?", plan: count(thing)}
      - {user: "My aunt collects postage from all over.", plan: "note(aunt, hobby)"}
      - {user: "What colour is the torch?", plan: talk}
      - {user: "Let me have the one that she would like.", plan: give(stamp)}
      - {user: "List what you have in front of you.", plan: count(thing)}
      - {user: "Take the soap and lay it on the stamp.", plan: cannot, unless: put}
      - {user: "Wave goodbye.", plan: wave()}
  - scene: crate, turnip, leek, sponge, tile; sponge inside crate
    turns:
      - {user: "What's in the crate?", plan: "where(thing [inside crate])"}
      - {user: "Lift the turnip.", plan: pick(turnip)}
      - {user: "What have you got there?", plan: "where(thing [in hand])"}
      - {user: "Set it down again.", plan: release()}
      - {user: "The leek goes on the left side of the tile.", plan: "put(leek, left_of, tile)"}
      - {user: "No, undo that, return it.", plan: restore(leek)}
      - {user: "Every vegetable into the crate!", plan: "put(vegetable [all], in, crate)"}
      - {user: "Get the sponge out of there.", plan: "put(sponge, next_to, crate)"}
      - {user: "Let the sponge and the tile trade places.", plan: "swap(sponge, tile)"}
      - {user: "Offer me the tile, and keep hold until I take it.", plan: hold_out(tile), robot: "Take it, and tell me when you have it."}
      - {user: "Got it.", plan: release()}
  - scene: wrench, raisins, candle
    turns:
      - {user: "Hol mir doch mal die Kerze.", plan: give(candle)}
      - {user: "May I have the raisins? Hold on, scrap that, the wrench.", plan: give(wrench)}
      - {user: "Which of them isn't a tool or a snack? Show me.", plan: point(candle)}
  - scene: long spoon, short spoon, fig
    turns:
      - {user: "Get me the spoon.", plan: give(spoon), robot: "Do you mean the long spoon or the short spoon?"}
      - {user: "short", plan: give(short spoon)}
  - scene: eraser, pretzel, tape
    turns:
      - {user: "My tummy is rumbling.", plan: offer(pretzel)}
  - scene: whistle, diary, melon
    turns:
      - {user: "Let me have a lemonade.", plan: give(lemonade), robot: "I see no lemonade on the table."}
      - {user: "I lost my scarf, show me where it is.", plan: point(scarf)}
