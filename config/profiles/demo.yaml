# An open day. The robot must see its visitors, so give it a camera that faces them.

/**/chat_manager:
  ros__parameters:
    persona: demo
    visitors: true
    memory: "off"

/**/asr:
  ros__parameters:
    engaged_only: true

/**/objects:
  ros__parameters:
    visitors: true
