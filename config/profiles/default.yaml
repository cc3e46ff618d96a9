# Every setting, with its default. A profile is a ROS parameter file that changes some of them.
#
# The comment on or above a key is its description in `ros2 param describe`. A rule at its end is
# checked: [a | b] are the choices, [0 to 1 unit] is a range, [path] may name a file, and [live] can
# be changed while the robot runs.

/**/sim:
  ros__parameters:
    scene: default            # a name in config/scenes, or a file [path]

/**/avatar:
  ros__parameters:
    scene: cubes              # a name in config/worlds, or a file [path]
    engine: mujoco            # external: an XR engine, over topics [mujoco | external]

/**/sound:
  ros__parameters:
    microphone: ""            # empty: the browser's; `default`; or part of a device's name
    speaker: ""               # empty: the browser's; `default`; or part of a device's name

/**/camera:
  ros__parameters:
    # for seeing the user: a webcam (0, /dev/video2) or a video file; empty: none [path]
    source: ""
    wait_for: [""]            # nodes that must be ready before a video plays; the starters fill this in

/**/llm:
  ros__parameters:
    context: 4096             # for each of 3 prompts; 1,024 take 220 MB in all [256 to 1048576 tokens]
    threads: 0                # 0: one for each core, up to eight [0 to 1024]
    model: SmolLM3-3B         # or granite-3.3-2b, a GGUF repository, or a .gguf file [path]
    port: 0                   # on loopback; 0: any free one [0 to 65535]
    device: auto              # auto: the GPU, with a GPU build of xllamacpp [auto | cpu | cuda]

/**/chat_manager:
  ros__parameters:
    llm: ""                   # an OpenAI-compatible base URL; empty: start the local server
    model: ""                 # the model's name on that server
    persona: default          # a name in config/personas, or a file [path]
    # of the conversation, from config/languages.yaml; it also sets what is heard, and the voice
    language: en
    temperature: 0.0          # of the model's sampling; 0: always its likeliest word [0 to 2]
    max_tokens: 200           # the length of one reply, at most [1 to 1000000 tokens]
    timeout: 120.0            # for how long the server may stay silent [0.1 to 86400 s]
    history: 6000             # past this, the older half gives way [1 to 10000000 characters]
    # summaries last until a new conversation, or are kept across restarts [conversation | keep | off]
    memory: conversation
    memory_file: ""           # where the memory is kept; empty: in the data folder [path]
    # who sees the pictures for `describe`: the --llm server, or a local model; auto: the server only
    # if it is on this machine [auto | server | local | off]
    pictures: auto
    # first: the model plans, and speaks once that is done; inline: it writes speech and tags in one
    # reply; auto: first on the local server, unless hints or grammar is off [auto | first | inline]
    plan: auto
    # think, act and observe in steps; auto: where a task needs it [auto | always | never]
    deliberate: auto
    steps: 12                 # at most, in one deliberation [1 to 100]
    votes: 1                  # samples of each step, of which the commonest action is taken [1 to 15]
    visitors: false           # greet whoever arrives, and start afresh when they leave
    stream: true              # false: nothing starts until the whole reply is there
    overlap: true             # speak a clause before its sentence is whole, and act while speaking
    grammar: true             # constrain plans and tags, where the server takes a grammar
    hints: true               # tell the model of places and colours, and check its claims
    retries: 2                # times in one turn that a failure goes back to the model [0 to 100]
    priming_query: false      # first ask the model when it would use each skill
    facts_query: false        # ask the model for facts about new objects
    status_query: false       # tell the model what has changed in a request of its own
    queries_in_idle: true     # false: the three queries run before the reply; no wave is answered
    warm_up: false            # the server is ours alone: keep its cache warm; always so if it is local
    avatar: false             # it is the XR assistant; the starters set this
    wait_for: [""]            # nodes that must be ready first; the starters fill this in

/**/asr:
  ros__parameters:
    backend: faster-whisper   # openai-whisper is an extra [faster-whisper | openai-whisper]
    model: openai/whisper-base  # a Whisper's name or repository, or a .pt file [path]
    device: auto              # auto: the GPU if it works [auto | cpu | cuda]
    # what users speak, as Whisper's code [auto | af | am | ar | as | az | ba | be | bg | bn | bo | br |
    # bs | ca | cs | cy | da | de | el | en | es | et | eu | fa | fi | fo | fr | gl | gu | ha | haw | he
    # | hi | hr | ht | hu | hy | id | is | it | ja | jw | ka | kk | km | kn | ko | la | lb | ln | lo |
    # lt | lv | mg | mi | mk | ml | mn | mr | ms | mt | my | ne | nl | nn | no | oc | pa | pl | ps | pt
    # | ro | ru | sa | sd | si | sk | sl | sn | so | sq | sr | su | sv | sw | ta | te | tg | th | tk |
    # tl | tr | tt | uk | ur | uz | vi | yi | yo | yue | zh]
    language: en
    translate: true           # other languages into English, which is understood best
    short_window: true        # false: pad every utterance to Whisper's 30 s
    bias: true                # hear the names of the objects on the table more readily
    silence: 1.5              # the pause that ends an utterance, whatever its words [0.1 to 30 s]
    early: true               # recognise during speech; end sooner when the words sound finished
    # half_duplex: during a turn, hear only "stop" [open | half_duplex | push_to_talk]
    mode: open
    engaged_only: false       # hear only someone who is seen facing the robot, and louder than the room
    wake_name: ""             # such as NICOL: answer speech only once addressed by it; empty: always

/**/objects:
  ros__parameters:
    backend: owlvit           # ultralytics is an extra [owlvit | ultralytics]
    model: ""                 # for ultralytics: its name or a file; empty: the back end's own [path]
    # siglip: names each thing from a sharp picture of it; detector: the back end does [siglip | detector]
    namer: siglip
    device: auto              # auto: the GPU if it works [auto | cpu | cuda]
    threshold: 0.15           # least score for a name in a photo, or from the detector [0.001 to 1]
    examples: ""              # a file of image embeddings; empty: the simulator's objects [path]
    # the folder of what users have taught; empty: `taught` in the data folder [path]
    taught: ""
    visitors: false           # what is taught in a conversation is forgotten with it
    vocabulary: [             # the names to look for, as free text [live]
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
    backend: blazepose        # the last two are extras [blazepose | ultralytics | mmpose]
    model: ""                 # a name or file (ultralytics), or a folder; empty: the back end's own [path]
    device: auto              # auto: the GPU if it works; blazepose keeps to the CPU [auto | cpu | cuda]
    camera_position: [0.1, 0.0, 1.3]  # of a separate camera, in the world frame [-20 to 20 m]
    # its roll, pitch (down) and yaw; zero looks at the user [-6.3 to 6.3 rad]
    camera_rotation: [0.0, 0.2, 0.0]
    camera_fov: 1.15          # along its picture's longer side, if it sends no calibration [0.1 to 2.8 rad]

/**/speech:
  ros__parameters:
    backend: piper            # coqui-tts is an extra: VITS trained on VCTK [piper | coqui-tts]
    voice: ""                 # of rhasspy/piper-voices, or of VCTK; empty: en_US-john-medium, or p225
    language: ""              # spoken with a Piper voice of another one; the starters fill this in
    speed: 1.0                # a factor on the voice's own pace [0.25 to 4]
    device: auto              # auto: the GPU if it works [auto | cpu | cuda]

/**/gaze:
  ros__parameters:
    speed: 1.5                # of the head's joints, at most [0.01 to 2 rad/s]
    linger: 3.0               # before the head turns back to the table [0 to 3600 s]
    attentive: true           # look at the user in a conversation, and at what is spoken of

/**/arms:
  ros__parameters:
    speed: 1.8                # of any joint, at most [0.01 to 2 rad/s]
    acceleration: 6.0         # of any joint, at most [0.01 to 100 rad/s²]
    # two corners of a box that no arm enters, in the world frame [-100 to 100 m]
    user_zone: [0.88, -1.5, 0.0, 3.0, 1.5, 2.5]
    planner: builtin          # for the ways through free space [builtin | moveit]
    grasp: simulated          # on which bodies it may grasp; elsewhere `give` pushes [simulated | always | never]

/**/recorder:
  ros__parameters:
    folder: ""                # for a log of each conversation; empty: none is kept
    record: ""                # what to store beside it: audio, video or audio,video
    profile: ""               # the profile's name; the starters fill this in
    about: ""                 # the run, as JSON for each log's first line; likewise

/**/console:
  ros__parameters:
    port: 8750                # of the page and the HTTP routes; 0: any free one [0 to 65535]
    address: 127.0.0.1        # any but loopback is served over HTTPS, and needs the token
    certificate: ""           # a PEM file with a certificate and its key; empty: a self-signed one [path]
    suggestions: [            # things to say, for a first visit; {object} is one that it sees
      "Who are you?", "What is on the table?", "Give me the {object}", "Point at the {object}",
      "Wave at me"]
    nodes: [""]               # those that make the robot ready; the starters fill this in
    logs: ""                  # the folder of the nodes' logs; the starters fill this in
    scene: ""                 # the simulator's, for its meshes; the starters fill this in
    study: ""                 # the folder of the logs; the starters fill this in
    camera: true              # the page offers one; the starters set this from camera.source
    engaged_only: false       # the page shows who is heard; the starters copy asr.engaged_only
    microphone: true          # the page offers one; the starters set this from sound.microphone
    speaker: true             # the page plays the voice; the starters set this from sound.speaker
    push_to_talk: false       # the page has a button to hold; the starters set this from asr.mode
