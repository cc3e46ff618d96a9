# The settings with their defaults. To change some, write them into a file of your own, in this
# form, and pass it as --profile. `python -m nicol_core.settings.reference` writes this file.

/**/sim:
  ros__parameters:
    # A name in config/scenes, or a file.
    scene: default

/**/avatar:
  ros__parameters:
    # A name in config/worlds, or a file.
    scene: cubes
    # external is an XR engine that is reached over topics. It is one of mujoco, external.
    engine: mujoco

/**/sound:
  ros__parameters:
    # `default`, or part of a device's name. If it is empty, the browser's is used.
    microphone: ''
    # `default`, or part of a device's name. If it is empty, the browser's is used.
    speaker: ''

/**/camera:
  ros__parameters:
    # A webcam (0, /dev/video2) or a video file that shows the user.
    source: ''

/**/llm:
  ros__parameters:
    # The context length of each of its 3 prompts. 1,024 tokens take 220 MB in all. It is a whole
    # number from 256 to 1048576 tokens.
    context: 4096
    # CPU threads. 0 is one for each core, up to eight. It is a whole number from 0 to 1024.
    threads: 0
    # SmolLM3-3B, granite-3.3-2b, a GGUF repository, or a .gguf file.
    model: SmolLM3-3B
    # The server's port on loopback. 0 is any free one. It is a whole number from 0 to 65535.
    port: 0
    # auto uses the GPU if xllamacpp is a GPU build. It is one of auto, cpu, cuda.
    device: auto

/**/chat_manager:
  ros__parameters:
    # An OpenAI-compatible base URL. If it is empty, the local server starts.
    llm: ''
    # The model's name on that server.
    model: ''
    # A name in config/personas, or a file.
    persona: default
    # The conversation's language, from config/languages.yaml. Hearing and voice follow it.
    language: en
    # The sampling temperature. At 0 the model always takes its likeliest token. It is a number from
    # 0 to 2.
    temperature: 0.0
    # The longest reply. It is a whole number from 1 to 1000000 tokens.
    max_tokens: 200
    # How long the server may stay silent. It is a number from 0.1 to 86400 s.
    timeout: 120.0
    # Past this length, the older half of the history leaves the prompt. It is a whole number from 1
    # to 10000000 characters.
    history: 6000
    # Whether the memory lasts until a new conversation, or is kept across restarts. It is one of
    # conversation, keep, off.
    memory: conversation
    # Where the memory is kept. If it is empty, in the data folder.
    memory_file: ''
    # Who sees the pictures for `describe`: the --llm server or a local model. auto uses the server
    # only if it is on this machine. It is one of auto, server, local, off.
    pictures: auto
    # first: the model plans, and speaks afterwards. inline: it writes speech and tags in one reply.
    # auto is first on the local server, unless hints or grammar is off. It is one of auto, first,
    # inline.
    plan: auto
    # Think, act and observe in steps. auto does so where a task needs it. It is one of auto,
    # always, never.
    deliberate: auto
    # The most steps in one deliberation. It is a whole number from 1 to 100.
    steps: 12
    # Samples of each step. The commonest action among them is taken. It is a whole number from 1 to
    # 15.
    votes: 1
    # Greet whoever arrives, and start a new conversation when they leave.
    visitors: false
    # If false, nothing starts until the whole reply is there.
    stream: true
    # Speak a clause before its sentence is whole, and act while speaking.
    overlap: true
    # Constrain plans and tags, where the server takes a grammar.
    grammar: true
    # Tell the model of places and colours, and check its claims.
    hints: true
    # How often in one turn a failure goes back to the model. It is a whole number from 0 to 100.
    retries: 2
    # First ask the model when it would use each skill.
    priming_query: false
    # Ask the model for facts about new objects.
    facts_query: false
    # Tell the model what has changed in a request of its own.
    status_query: false
    # If false, the three queries run before the reply, and no wave is answered.
    queries_in_idle: true
    # Keep the server's prompt cache warm, if nobody else uses it. A local server always is.
    warm_up: false

/**/asr:
  ros__parameters:
    # openai-whisper needs its extra. It is one of faster-whisper, openai-whisper.
    backend: faster-whisper
    # A Whisper model's name or repository, or a .pt file.
    model: openai/whisper-base
    # auto uses the GPU if it works. It is one of auto, cpu, cuda.
    device: auto
    # What users speak, as Whisper's code. It is one of auto, af, am, ar, as, az, ba, be, bg, bn,
    # bo, br, bs, ca, cs, cy, da, de, el, en, es, et, eu, fa, fi, fo, fr, gl, gu, ha, haw, he, hi,
    # hr, ht, hu, hy, id, is, it, ja, jw, ka, kk, km, kn, ko, la, lb, ln, lo, lt, lv, mg, mi, mk,
    # ml, mn, mr, ms, mt, my, ne, nl, nn, no, oc, pa, pl, ps, pt, ro, ru, sa, sd, si, sk, sl, sn,
    # so, sq, sr, su, sv, sw, ta, te, tg, th, tk, tl, tr, tt, uk, ur, uz, vi, yi, yo, yue, zh.
    language: en
    # Have Whisper translate other languages into English, which is understood best.
    translate: true
    # If false, every utterance is padded to Whisper's 30 s.
    short_window: true
    # Hear the names of the objects on the table more readily.
    bias: true
    # The pause that ends an utterance, whatever its words. It is a number from 0.1 to 30 s.
    silence: 1.5
    # Recognise during speech, and end sooner when the words sound finished.
    early: true
    # half_duplex hears only "stop" during a turn. It is one of open, half_duplex, push_to_talk.
    mode: open
    # Hear only someone who is seen facing the robot, and is louder than the room.
    engaged_only: false
    # A name such as NICOL. If there is one, speech is answered only once it has been said.
    wake_name: ''

/**/objects:
  ros__parameters:
    # ultralytics needs its extra. It is one of owlvit, ultralytics.
    backend: owlvit
    # For ultralytics, a model's name or file. If it is empty, the back end's own.
    model: ''
    # siglip names each thing from a close-up of it. detector leaves that to the back end. It is one
    # of siglip, detector.
    namer: siglip
    # auto uses the GPU if it works. It is one of auto, cpu, cuda.
    device: auto
    # The least score for a name in a photo, or from the detector. It is a number from 0.001 to 1.
    threshold: 0.15
    # A file of image embeddings. If it is empty, those of the simulator's objects.
    examples: ''
    # The folder of what users have taught. If it is empty, `taught` in the data folder.
    taught: ''
    # Forget what was taught in a conversation when it ends.
    visitors: false
    # The names to look for, as free text. It can be changed while its node runs.
    vocabulary: ["apple", "avocado", "bag of chips", "banana", "baseball", "battery", "book",
      "bottle", "bowl", "bread", "broccoli", "cake", "calculator", "camera", "candle", "carrot",
      "cell phone", "cereal box", "chocolate bar", "clock", "coin", "comb", "computer keyboard",
      "computer mouse", "cookie", "cucumber", "cup", "dice", "donut", "egg", "eraser", "eyeglasses",
      "flashlight", "fork", "glove", "glue stick", "grapes", "hammer", "hat", "headphones",
      "hot dog", "jar", "jello box", "keys", "kiwi", "knife", "laptop", "lego brick", "lemon",
      "marker", "mug", "notebook", "onion", "orange", "padlock", "peach", "pear", "pen", "pencil",
      "pizza", "plate", "pliers", "plum", "potato", "power drill", "remote control", "roll of tape",
      "rubber duck", "rubik's cube", "ruler", "sandwich", "scissors", "screwdriver", "soda can",
      "spatula", "sponge", "spoon", "stapler", "strawberry", "teapot", "teddy bear", "tennis ball",
      "tomato", "tomato soup can", "toothbrush", "toy car", "vase", "wallet", "wine glass",
      "wooden block", "wrench", "wristwatch"]

/**/people:
  ros__parameters:
    # ultralytics and mmpose need their extras. It is one of blazepose, ultralytics, mmpose.
    backend: blazepose
    # A name or file for ultralytics, or a folder. If it is empty, the back end's own.
    model: ''
    # auto uses the GPU if it works. blazepose always runs on the CPU. It is one of auto, cpu, cuda.
    device: auto
    # Where a separate camera stands, in the world frame. It is a list of 3 numbers from -20 to 20
    # m.
    camera_position: [0.1, 0.0, 1.3]
    # That camera's roll, pitch (down) and yaw. At zero it looks at the user. It is a list of 3
    # numbers from -6.3 to 6.3 rad.
    camera_rotation: [0.0, 0.2, 0.0]
    # Its field of view along the picture's longer side, if it sends no calibration. It is a number
    # from 0.1 to 2.8 rad.
    camera_fov: 1.15

/**/speech:
  ros__parameters:
    # coqui-tts (VITS trained on VCTK) needs its extra. It is one of piper, coqui-tts.
    backend: piper
    # A voice of rhasspy/piper-voices, or a VCTK speaker. If empty, en_US-john-medium or p225.
    voice: ''
    # A factor on the voice's own pace. It is a number from 0.25 to 4.
    speed: 1.0
    # auto uses the GPU if it works. It is one of auto, cpu, cuda.
    device: auto

/**/gaze:
  ros__parameters:
    # The top speed of the head's joints. It is a number from 0.01 to 2 rad/s.
    speed: 1.5
    # How long a look lasts before the head turns back to the table. It is a number from 0 to 3600
    # s.
    linger: 3.0
    # Look at the user in a conversation, and at what is spoken of.
    attentive: true

/**/arms:
  ros__parameters:
    # The top speed of any joint. It is a number from 0.01 to 2 rad/s.
    speed: 1.8
    # The top acceleration of any joint. It is a number from 0.01 to 100 rad/s².
    acceleration: 6.0
    # Two corners of a box that no arm enters, in the world frame. It is a list of 6 numbers from
    # -100 to 100 m.
    user_zone: [0.88, -1.5, 0.0, 3.0, 1.5, 2.5]
    # Who plans the paths through free space. It is one of builtin, moveit.
    planner: builtin
    # On which bodies the robot may grasp. Elsewhere `give` pushes. It is one of simulated, always,
    # never.
    grasp: simulated

/**/recorder:
  ros__parameters:
    # The folder for a log of each conversation. If it is empty, none is kept.
    folder: ''
    # What to store beside each log: audio, video or audio,video.
    record: ''

/**/console:
  ros__parameters:
    # The port of the page and the HTTP routes. 0 is any free one. It is a whole number from 0 to
    # 65535.
    port: 8750
    # Any address but loopback is served over HTTPS, and needs a token.
    address: 127.0.0.1
    # A PEM file with a certificate and its key. If it is empty, a self-signed one is made.
    certificate: ''
    # What a first visitor might say. {object} becomes one that the robot sees.
    suggestions: ["Who are you?", "What is on the table?", "Give me the {object}",
      "Point at the {object}", "Wave at me"]
