# `paper` on the published models of hearing, voice and pose. Best on a GPU; needs three extras:
#   NICOL_EXTRAS=openai-whisper,coqui-tts,mmpose ./run --profile paper-models

/**/chat_manager:
  ros__parameters:
    persona: paper
    temperature: 0.2
    memory: "off"
    pictures: "off"
    deliberate: never
    stream: false
    overlap: false
    grammar: false
    hints: false
    retries: 0
    priming_query: true
    facts_query: true
    status_query: true
    queries_in_idle: false

/**/asr:
  ros__parameters:
    backend: openai-whisper
    model: openai/whisper-small.en
    silence: 1.2
    early: false
    short_window: false
    bias: false
    mode: half_duplex

/**/people:
  ros__parameters:
    backend: mmpose

/**/speech:
  ros__parameters:
    backend: coqui-tts
    speed: 0.9

/**/gaze:
  ros__parameters:
    attentive: false

/**/arms:
  ros__parameters:
    grasp: never
