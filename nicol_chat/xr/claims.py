"""Finds the sentences in which the avatar says that it has done what it has not."""

import re
from collections.abc import Sequence

from nicol_chat.claims import assertions
from nicol_chat.language.amounts import with_digits
from nicol_chat.xr.names import Names
from nicol_core.skills import Call

_DOER = r"(?:\b(?:i|we) (?:(?:have|had|am|are|was|just|already|now|also|successfully|been) )*|^)"
_DEEDS = {
    r"mov(?:ed|ing)": ("MoveTo", "MoveBy", "PlaceObject"),
    r"walk(?:ed|ing)|went|gone|going(?! to \w+ (?:the|it))|reached|arrived|stepped|teleported": (
        "MoveTo",
        "MoveBy",
    ),
    r"turn(?:ed|ing)|rotat(?:ed|ing)|spun": ("RotateBy", "RotateTo", "RotateObject"),
    r"tilted|flipped|rolled": ("RotateObject",),
    r"took|taken|pick(?:ed|ing)|grabbed|lifted": ("TakeObject",),
    r"plac(?:ed|ing)|(?<!^)put|putting|stack(?:ed|ing)|dropped|built": ("PlaceObject",),
    r"(?:scal|resiz|enlarg|doubl|halv)(?:ed|ing)|shrank|shrunk": ("ScaleObject",),
    r"(?:open|clos|paint|remov|delet|creat|danc|jump|push|pull)ed|threw|thrown": (),
}
_DONE = re.compile(
    r"^(?:all |it is |that is )?(?:done|finished)\W*$|\b(?:here (?:we|you) are|there you go)\W*$"
)
_RESULT = re.compile(r"\b(?:is|are) now\b|\b(?:has|have) been \w+ed\b")


def unfounded(sentence: str, calls: Sequence[Call], finished: bool, names: Names) -> bool:
    """`calls` are the deeds that it may tell of. `finished`: nothing that was asked for is left."""
    for part in map(with_digits, assertions(sentence)):
        if (_DONE.search(part) and not (finished and calls)) or (
            _RESULT.search(part) and not calls
        ):
            return True
        if _misplaces(part, names):
            return True
        for verbs, skills in _DEEDS.items():
            if claim := re.search(rf"{_DOER}({verbs})\b(.*)", part):
                fitting = [c for c in calls if c.name in skills or claim[1][:4] in c.name.lower()]
                if not _covers(fitting, calls, claim[2], names):
                    return True
    return False


def _covers(fitting: Sequence[Call], calls: Sequence[Call], rest: str, names: Names) -> bool:
    side = re.search(r"\b(left|right)\b", rest)
    angles = [word for call in fitting for word in call.words]  # Memory keeps none.
    if side and angles and all(call.name == "RotateBy" for call in fitting):
        return any(angle.startswith("-") == (side[1] == "left") for angle in angles)
    reached = {thing.id for call in calls for thing in call.objects}
    named = [each for each in names.mentions(rest)[:1] if len(each.things) == 1]
    return bool(fitting) and all(each.things[0].id in reached for each in named)


def _misplaces(part: str, names: Names) -> bool:
    """Whether it has a thing in hand, or on another, that is not."""
    sights, words = names.sights, part.split()
    named = [each for each in names.mentions(part) if len(each.things) == 1]
    if named and re.search(r"\bi (?:now )?(?:hold|am (?:now )?holding)\b", part):
        return named[0].things[0].id != sights.view.held
    if not named[1:]:
        return False
    between = " ".join(words[named[0].end : named[1].start])
    if not re.fullmatch(r"(?:is |sits )?(?:now )?on(?:to| top of)?", between):
        return False
    thing, passed = named[0].things[0], set()
    while thing.id not in passed and thing.id != sights.view.held:
        passed.add(thing.id)
        thing = sights.support(thing) or thing
    return named[1].things[0].id not in passed and not re.search(r"\b(?:will|can|should)\b", part)
