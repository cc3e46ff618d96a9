# Every setting, with its default. A profile is a ROS parameter file that changes some of them.

/**/sim:
  ros__parameters:
    scene: default            # a name in config/scenes, or a file

/**/avatar:
  ros__parameters:
    scene: cubes              # a name in config/worlds, or a file
    engine: mujoco            # or external: an XR engine, over topics

/**/sound:
  ros__parameters:
    microphone: ""            # empty: the browser's; `default`; or part of a device's name
    speaker: ""               # likewise

/**/camera:
  ros__parameters:
    source: ""                # for seeing the user: a webcam (0, /dev/video2) or a video file; empty: none

/**/llm:
  ros__parameters:
    context: 4096             # tokens; each 1,024 take 200 MB with the default model
    threads: 0                # 0: one for each core, up to eight
    model: HuggingFaceTB/SmolLM2-1.7B-Instruct  # a SmolLM2 repository or a .gguf file
    port: 0                   # on loopback; 0: any free one
    device: auto              # cpu or cuda; auto: the GPU, with a GPU build of xllamacpp

/**/chat_manager:
  ros__parameters:
    llm: ""                   # an OpenAI-compatible base URL; empty: start the local server
    model: ""                 # its name on that server
    persona: default          # a name in config/personas, or a file
    temperature: 0.0
    max_tokens: 200           # of one reply
    timeout: 120.0            # s for which the server may stay silent
    history: 6000             # characters kept; past that, the older half gives way
    memory: conversation      # summaries last until a new conversation; keep: across restarts; or off
    memory_file: ""           # where they are kept; empty: in the data folder
    deliberate: auto          # think, act and observe in steps where a task needs it; always; never
    steps: 12                 # at most, in one deliberation
    votes: 1                  # samples of each step, of which the commonest action is taken
    visitors: false           # greet whoever arrives, and start afresh when they leave
    stream: true              # false: nothing starts until the whole reply is there
    overlap: true             # speak a clause before its sentence is whole, and act while speaking
    grammar: true             # constrain the tags, where the server takes a grammar
    hints: true               # work out names, places and counts for the model, and check its claims
    retries: 2                # times in one turn that a failure goes back to the model
    priming_query: false      # first ask the model when it would use each skill
    facts_query: false        # ask it for facts about new objects
    status_query: false       # tell it what has changed in a request of its own
    queries_in_idle: true     # false: those three run before the reply, and no wave is answered
    warm_up: false            # the server is ours alone: keep its cache warm; always so if it is local
    avatar: false             # it is the XR assistant; the starters set this
    wait_for: [""]            # nodes that must be ready first; the starters fill this in

/**/asr:
  ros__parameters:
    backend: faster-whisper   # or openai-whisper, an extra
    model: openai/whisper-base
    device: auto              # cpu, cuda, or auto: a GPU where one works
    language: en              # what users speak: a Whisper code such as de, or auto
    translate: true           # other languages into English, which the chat manager needs
    short_window: true        # false: pad every utterance to Whisper's 30 s
    bias: true                # hear the names of the objects on the table more readily
    silence: 1.5              # s that end an utterance, whatever its words
    early: true               # recognise during speech; end sooner when the words sound finished
    mode: open                # half_duplex: during a turn, hear only "stop"; or push_to_talk
    engaged_only: false       # hear only someone who is seen facing the robot, and louder than the room

/**/objects:
  ros__parameters:
    backend: owlvit           # or ultralytics, an extra
    model: ""                 # for ultralytics: its name or a file; empty: the back end's own
    device: auto              # cpu or cuda; auto: the GPU if it works
    threshold: 0.15           # least score for an object that is named from text alone
    examples: ""              # a file of image embeddings; empty: the simulator's objects
    taught: ""                # the folder of what users have taught; empty: `taught` in the data folder
    visitors: false           # what is taught in a conversation is forgotten with it
    vocabulary: [             # free text; can be changed while the robot runs
      apple, avocado, bag of chips, banana, baseball, battery, book, bottle, bowl, bread, broccoli,
      cake, calculator, camera, candle, carrot, cell phone, cereal box, chocolate bar, clock, coin,
      comb, computer keyboard, computer mouse, cookie, cucumber, cup, dice, donut, egg, eraser,
      eyeglasses, flashlight, fork, glove, glue stick, grapes, hammer, hat, headphones, hot dog, jar,
      jello box, keys, kiwi, knife, laptop, lego brick, lemon, marker, mug, notebook, onion, orange,
      padlock, peach, pear, pen, pencil, pizza, plate, pliers, plum, potato, power drill,
      remote control, roll of tape, rubber duck, rubik's cube, ruler, sandwich, scissors,
      screwdriver, soda can, spatula, sponge, spoon, stapler, strawberry, teapot, teddy bear,
      tennis ball, tomato, tomato soup can, toothbrush, toy car, vase, wallet, wine glass,
      wooden block, wrench, wristwatch]

/**/people:
  ros__parameters:
    backend: blazepose        # or ultralytics or mmpose, which are extras
    model: ""                 # a name or file (ultralytics), or a folder; empty: the back end's own
    device: auto              # cpu or cuda; auto: the GPU if it works. blazepose keeps to the CPU
    camera_position: [0.1, 0.0, 1.3]  # of a separate camera, m in the world frame
    camera_rotation: [0.0, 0.2, 0.0]  # roll, pitch (down) and yaw in rad; zero looks at the user
    camera_fov: 1.15          # rad along its picture's longer side, if it sends no calibration

/**/speech:
  ros__parameters:
    backend: piper            # or coqui-tts, an extra: VITS trained on VCTK
    voice: ""                 # of rhasspy/piper-voices, or of VCTK; empty: en_US-john-medium, or p225
    speed: 1.0                # 0.25 to 4
    device: auto              # cpu or cuda; auto: the GPU if it works

/**/gaze:
  ros__parameters:
    speed: 1.5                # rad/s at most
    linger: 3.0               # s before the head turns back to the table
    attentive: true           # look at the user in a conversation, and at what is spoken of

/**/arms:
  ros__parameters:
    speed: 1.8                # rad/s at most
    acceleration: 6.0         # rad/s² at most
    user_zone: [0.88, -1.5, 0.0, 3.0, 1.5, 2.5]  # two corners, in m, of a box that no arm enters
    planner: builtin          # or moveit, for the ways through free space

/**/recorder:
  ros__parameters:
    folder: ""                # for a log of each conversation; empty: none is kept
    record: ""                # what to store beside it: audio, video or audio,video
    profile: ""               # the profile's name; the starters fill this in
    about: ""                 # the run, as JSON for each log's first line; likewise

/**/console:
  ros__parameters:
    port: 8750
    address: 127.0.0.1        # any but loopback is served over HTTPS, and needs the token
    certificate: ""           # a PEM file with a certificate and its key; empty: a self-signed one
    suggestions: [            # things to say, for a first visit; {object} is one that it sees
      "Who are you?", "What is on the table?", "Give me the {object}", "Point at the {object}",
      "Wave at me"]
    nodes: [""]               # those that make the robot ready; the starters fill this in
    logs: ""                  # the folder of their logs; likewise
    camera: true              # the page offers one; likewise, from camera.source
    engaged_only: false       # likewise, from asr.engaged_only
    microphone: true          # the page offers one; the starters set this from sound.microphone
    speaker: true             # the page plays the voice; likewise from sound.speaker
    push_to_talk: false       # the page has a button to hold; likewise from asr.mode
