"""What hearing reports about the user's voice."""

import enum
import re
from dataclasses import dataclass

_NOT_AN_ORDER = ("the", "a", "this", "next", "last", "bus", "tram", "full", "door", "pit", "non")
_STOP = re.compile(
    "".join(rf"(?<!\b{word}[ -])" for word in _NOT_AN_ORDER)
    + r"\bstopp?\b(?! (?:signs?|watch|button)\b)"
    + r"|(?:^|[.,;:!?] |\b(?:please|robot|nicole?|bitte|nein) )(?:halt|freeze)\b"
    + r"|\b(?:anhalten|aufhören|stoppen|hör (?:bitte |sofort )?auf)\b"
)
_ONLY_STOP = re.compile(
    r"(?:\W*\b(?:stop|halt|freeze|it|that|moving|talking|there|right|please|no|oh|hey|ok|okay|now"
    r"|just|wait|robot|nicole?|nickel|can|could|will|would|you|i|said|want|need|to"
    r"|stopp|anhalten|aufhören|hör|auf|an|bitte|nein|sofort|jetzt|mal)\b)+\W*"
)
_OBJECTION = re.compile(
    r"(?:^|[.,;:!?] )(?:(?:oh|hey|please|sorry|oops|but|actually|okay|u[hm]|i) ){0,3}"
    r"(?:no(?! problem| worries)|not|nope|don't|do not|wait|hold (?:on|it|still)|cancel|careful"
    r"|watch out|leave (?:it|that)|let go|never ?mind|ouch)\b(?! (?:know|worry|bad))|\bwrong\b"
)


class Kind(enum.IntEnum):
    """The feedback of the `Listen` action, which describes each."""

    VOICE = 0
    PARTIAL = 1
    FINAL = 2
    NOISE = 3


@dataclass(frozen=True)
class Heard:
    kind: Kind
    text: str = ""
    delay: float = 0.0  # s since the last of the voice that this is about


def says_stop(text: str) -> bool:
    """When in doubt it does, since a needless stop costs little. "The bus stop" is no order."""
    return bool(_STOP.search(_plain(text)))


def only_says_stop(text: str) -> bool:
    return len(text) < 80 and says_stop(text) and bool(_ONLY_STOP.fullmatch(_plain(text)))


def objects(text: str) -> bool:
    """Whether the user is against what the robot is doing."""
    return bool(_OBJECTION.search(_plain(text)))


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split()).lstrip("\"'“- ")
