"""Events as lines for a terminal."""

import sys

from nicol_chat.turns.events import Event


def event_line(event: Event) -> str:
    """The event as a line of text; empty if it shows nothing of the robot."""
    match event["event"]:
        case "say" | "thought" | "error" as kind:
            words = event["text"]
        case "action" as kind:
            words = f"{event['name']}({', '.join(event['args'])})"
            words += "" if event["ok"] else f" failed: {event['message']}"
        case "rejected" as kind:
            words = f"{event['text']} {event['reason']}"
        case _:
            return ""
    return line(kind, words)


def line(label: str, words: str) -> str:
    return f"{label.upper():8} {printable(words)}"


def printable(text: str) -> str:
    """One line, which cannot steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))


def tell(words: str) -> None:
    """A remark beside a command's output."""
    print(printable(words), file=sys.stderr, flush=True)
