"""What a participant's page is sent. It is the same whether the model answers or a wizard does."""

import json

STATE = frozenset(
    {"ready", "robot_name", "recording", "avatar", "engaged_only", "muted", "voice_here"}
    | {"activity", "expression", "joints", "objects", "truth", "user", "partial", "typed"}
)
CAMERAS = (b"USER", b"VIEW")


def spoken_part(line: str) -> str:
    """The words in a turn's event, or nothing.

    A wizard's answer is a turn of its own, so all turns get one number.
    """
    event = json.loads(line)
    if "turn" not in event:
        return line
    if event.get("event") == "done":
        return json.dumps({"event": "done", "turn": 0})
    if event.get("event", event.get("step")) not in ("heard", "say"):
        return ""
    kept = {key: event[key] for key in ("event", "step", "text") if key in event}
    return json.dumps(kept | {"turn": 0})
