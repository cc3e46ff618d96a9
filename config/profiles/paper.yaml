# The published protocol, as a baseline. The models are those of `default`.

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
    silence: 1.2
    early: false
    short_window: false
    bias: false
    mode: half_duplex

/**/speech:
  ros__parameters:
    speed: 0.9

/**/gaze:
  ros__parameters:
    attentive: false

/**/arms:
  ros__parameters:
    grasp: never
