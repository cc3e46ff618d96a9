"""Tells from its verb, or else from what it names, which kind of order a clause is."""

import re
from collections.abc import Collection, Sequence

from nicol_chat.language.amounts import NUMBER, angle_in, length_in
from nicol_chat.language.moods import INTERJECTIONS
from nicol_chat.language.words import AUXILIARIES, FUNCTION_WORDS, word_class
from nicol_chat.spatial.view import attribute
from nicol_chat.xr import verbs
from nicol_chat.xr.names import Mention, Names
from nicol_chat.xr.sights import movable
from nicol_chat.xr.step import Kind, Order

OPENING = re.compile(
    rf"{INTERJECTIONS.pattern}(?:(?:(?:can|could|would|will) (?:you|we)(?: mind)?|let us|computer"
    r"|assistant|system|command|execute|try to|be so kind as to"
    r"|(?:from )?there(?! is| are)"
    r"|(?:i|we) (?:\w+ )?(?:want|need|would (?:like|love))(?: you)?(?: to)?|you(?= turn| go| walk)"
    r"|(?:you|we) (?:will )?(?:should|must|can|(?:need|have|want|are going) to)|please|just|now"
    r"|kindly|then|also|again|first|simply|immediately|slowly|carefully|:)(?: |$))*"
)
_GLOSS = re.compile(r"(?:so|such|i e|that is|meaning|in other words|until|till|which|where)\b")
_REFUSING = re.compile(
    r"(?:do not|never|not|without|avoid|ignore|stop(?! (?:at|when|once|in|by)))\b"
)
_ASKING = re.compile(
    r"(?:what|which|who|why|how|where (?:is|are|am|did|was)|tell|describe|explain|say(?! \d)|count"
    rf"|list|look around|(?:{'|'.join(AUXILIARIES - {'do', 'have'})}|(?:do|have)(?= you| i| we)))\b"
)
_ARRIVING = re.compile(
    r"(?:when|once|after|as soon as|upon|on) (?:you |we )?(?:have |are )?"
    r"(?:reach|get|got|hit|arriv|come|see|pass|at\b|there|in front)"
    r"|at (?!(?:the )?(?:same|least|last|once|an?|\d+)\b)|(?:right )?(?:before|in front of) the"
    r"|stop "
)
_STATING = re.compile(
    r"(?:i|we|you|he|she|they|it|its|my|when|if|thanks?)\b"
    r"|(?:there|that|this) (?:is|are|was|will)\b"
    r"|the (?:\w+ ){1,3}(?:is|are|was|will|has|turns|bends|goes|leads|ends|looks|should|must)\b"
)
_WISHING = re.compile(r"\b(?:should|must|(?:has|have|needs?|ought|is) to|goes|comes)\b")
_POSTURE = re.compile(
    rf"\b(?:{verbs.PARTS}|upside down|on(?:to)? its|heading (?:of|to)(?! the)|orientation"
    r"|(?:see|show|view|look at) .*\b(?:from (?:above|below|behind|the (?:front|back|top))"
    r"|its \w+))\b"
)
_WAY = re.compile(
    r"\b(?:left|right|forwards?|ahead|straight|back(?:wards?)?|around|onwards?"
    r"|all the way|(?:the|to) end|end of)\b"
)
_LEVELS = re.compile(
    r"\b(?:on(?! the (?:left|right))|onto|atop|top|bottom|base|under\w*|beneath|below|above"
    r"|order|tower|lowest|foundation|first)\b"
)
_ONESELF = re.compile(r"(?:me|us|yourself|myself|the (?:camera|view|avatar|player|user|corner))\b")
_NO_VERBS = FUNCTION_WORDS | word_class(
    "down along through past up until till all straight clockwise counterclockwise exactly roughly"
    " around approximately factor axis angle direction target object next second third last"
    " keep see say start begin finish bottom"
    " top both seen viewed relative uniformly same right left again twice"
)


class Reader:
    def __init__(self, said: str, names: Names, other_verbs: Collection[str]) -> None:
        """`said` is the whole instruction. `other_verbs` belong to skills without rules."""
        self._names, self._verbs = names, other_verbs
        mentions = names.mentions(said)
        recent = [names.sights.recent] if names.sights.recent else []
        things = [thing for each in mentions for thing in each.things] or recent
        self._lists = sum(map(_takeable, mentions)) > 1
        # Beside these, a "rotate" without an object is about one too.
        self._shapes = any(attribute(thing, "front") for thing in things) or bool(
            re.search(rf"\b(?:{verbs.RESIZING}|{verbs.PARTS}|axis|select|object|model)", said)
        )

    def read(self, piece: str, last: Order | None, continues: bool) -> Order | None:
        """None if it only adds to the last order. `continues`: no stop or "then" is between."""
        opening = OPENING.match(piece)
        core = piece[opening.end() :] if opening else piece
        mentions, before = self._names.mentions(core), last.kind if last else None
        takeable = any(map(_takeable, mentions))
        if last and continues and _GLOSS.match(core) and before is not Kind.REMARK:
            return None
        if _REFUSING.match(core):
            return Order(Kind.REMARK, piece)
        if _ASKING.match(core) and not (opening and "next" in opening[0] and takeable):
            return Order(Kind.QUESTION, piece)
        if core.partition(" ")[0] in self._verbs:
            return Order(Kind.OPEN, core)
        stated = bool(_STATING.match(core)) and not _ARRIVING.match(core)
        if stated and (inner := re.match(r"(?:when|if) .+? (?=turn |go |walk|take|head)", core)):
            core, stated = f"{core[inner.end() :]} at the end", False
        # "Paint the red and the blue cube" is no tower.
        strange = (
            before is not Kind.HANDLE and _commands(core, mentions) and not _LEVELS.search(core)
        )
        towers = before is Kind.HANDLE and (takeable or bool(_LEVELS.search(core)))
        towers = towers or self._describes_tower(core, mentions)
        if stated and not (_WISHING.search(core) or towers):
            return Order(Kind.REMARK, piece)
        if kind := self._by_verb(core, mentions, before, stated):
            return Order(kind, core)
        wanted = takeable and opening and re.search(r"\b(?:want|need|like|love)\b", opening[0])
        if strange:
            return Order(Kind.OPEN, core)
        if towers or wanted or (before is Kind.HANDLE and continues):
            return Order(Kind.HANDLE, piece, has_verb=False)
        if _commands(core, mentions):
            return Order(Kind.OPEN, core)
        if last and continues and not _stands_alone(core, last):
            return None
        return Order(Kind.REMARK if stated else self._by_slots(core, mentions, before), core, False)

    def _by_verb(
        self, core: str, mentions: Sequence[Mention], before: Kind | None, stated: bool
    ) -> Kind | None:
        main = re.split(r" (?:so|such|until|till|where) ", core)[0]
        turning = re.search(rf"\b(?:{verbs.TURNING}|{verbs.TILTING}|rotation\b)", main)
        going = re.search(rf"\b(?:{verbs.GOING})", main)
        takeable = any(map(_takeable, mentions))
        if not turning and re.search(rf"\b(?:{verbs.RESIZING})|^(?:in|de)crease|^reduce", core):
            return Kind.SCALE
        if _POSTURE.search(core):
            return Kind.ROTATE
        if re.search(verbs.SIDE_TURN, main) and not takeable and not self._shapes:
            return Kind.TURN
        if turning and not (going and going.start() < turning.start()):
            shaped = stated or self._turns_a_thing(main, turning, mentions, before)
            return Kind.ROTATE if shaped and not _ARRIVING.match(core) else Kind.TURN
        if stated:
            return None
        if re.match(r"look (?:to|at|left|right|back|behind|towards?)\b", core):
            return Kind.ROTATE if before is Kind.ROTATE else Kind.TURN
        if re.match(verbs.FINDING, core):
            return Kind.FIND
        if going and going[0].startswith("mov") and _has_object(main, going, mentions):
            return Kind.HANDLE
        listing = before is Kind.HANDLE or (takeable and self._lists and " to " not in core)
        if going and listing and " to the " not in core and not _WAY.search(core):
            return Kind.HANDLE  # "Continue with blue", "going upwards"
        if going or (_ARRIVING.match(core) and not takeable and before is not Kind.HANDLE):
            return Kind.WALK
        if re.search(rf"\b(?:{verbs.TAKING}|{verbs.PUTTING})|^(?:get|bring|carry|let go)\b", main):
            return Kind.HANDLE
        return None

    def _turns_a_thing(
        self, main: str, verb: re.Match[str], mentions: Sequence[Mention], before: Kind | None
    ) -> bool:
        rest, ongoing = main[verb.end() :].strip(), before in (Kind.ROTATE, Kind.SCALE)
        if re.search(r"\b(?:it|make|have|let|give)\b(?! an? )", main[: verb.start()]):
            return True
        if verb[0] == "face":
            return ongoing or bool(mentions and self._shapes and verb.start())
        if _ONESELF.match(rest):
            return verb[0] == "facing"
        if _has_object(main, verb, mentions):
            return True
        if re.match(verbs.TILTING, verb[0]) and not rest.startswith(("at ", "to ")):
            return True
        aimed = re.match(r"(?:around |back )?(?:to|towards?|at) (?:face|the (?!left|right))", rest)
        return (
            (ongoing or (self._shapes and before is not Kind.WALK))
            and not aimed
            and (ongoing or verb[0] != "turn" or bool(mentions) or before is Kind.HANDLE)
        )

    def _by_slots(self, core: str, mentions: Sequence[Mention], before: Kind | None) -> Kind:
        shaped = before is Kind.ROTATE or (self._shapes and before not in (Kind.WALK, Kind.TURN))
        if angle_in(core) is not None or re.search(r"clockwise|\baxis\b", core):
            return Kind.ROTATE if shaped else Kind.TURN
        if re.search(r"\d (?:times|percent)\b|\bfactor\b", core):
            return Kind.SCALE if shaped else Kind.REMARK
        aimed = mentions and re.match(r"(?:\w+ )?(?:to|towards?|past|until) ", core)
        way = _WAY.search(core) or length_in(core) is not None
        # "Right, thanks" and "that is the end" ask for nothing.
        if aimed or (way and (before or len(core.split()) < 8) and not core.startswith("all r")):
            return Kind.ROTATE if before is Kind.ROTATE else Kind.WALK
        return Kind.REMARK

    def _describes_tower(self, core: str, mentions: Sequence[Mention]) -> bool:
        past = re.match(r"(?:i|we|you) (?:have |just )*(?:put|\w+ed|like|see)\b", core)
        named = any(map(_takeable, mentions))
        placed = _LEVELS.search(core) and not re.search(r"\b(?:is|are|was)\b", core)
        return named and not past and bool(self._lists or placed)


def _takeable(mention: Mention) -> bool:
    return any(map(movable, mention.things))


def _has_object(text: str, verb: re.Match[str], mentions: Sequence[Mention]) -> bool:
    direct = re.match(
        r" (?:it|the|this|that|object|model|item)\b(?! (?:other|same) way| way)", text[verb.end() :]
    )
    return bool(direct) or any(m.start == len(text[: verb.end()].split()) for m in mentions)


def _commands(core: str, mentions: Sequence[Mention]) -> bool:
    """Whether it begins with what may be a verb, and names something for that to be done with."""
    first, _, rest = core.partition(" ")
    named = bool(mentions) and mentions[0].start == 0 and not mentions[0].unknown
    if named or first in _NO_VERBS or not first.isalpha() or first.endswith(("ly", "ing", "ed")):
        return False
    slots = (
        mentions
        or _WAY.search(rest)
        or re.search(rf"^(?:it|the)\b|\b(?:to|until) (?:the|a)\b|{NUMBER}", rest)
    )
    return bool(slots) and not _WAY.match(core) and not re.match(r":|is\b", rest)


def _stands_alone(core: str, last: Order) -> bool:
    """Whether words without a verb are a step, as in "straight on, left, 5 metres"."""
    if last.kind in (Kind.REMARK, Kind.QUESTION, Kind.OPEN):
        return last.kind is Kind.REMARK
    if last.kind in (Kind.ROTATE, Kind.SCALE):
        if re.search(r"\d (?:times|percent)\b", core):
            return last.kind is Kind.ROTATE
        other = angle_in(core) is not None and not re.match(r"(?:about|roughly|or)\b", core)
        return other and (last.kind is Kind.SCALE or angle_in(last.text) is not None)
    side = r"\b(?:left|right)\b"
    if re.match(rf"(?:to the |an? )?{side}(?! (?:in|next|up|before)\b)", core):
        return last.kind is Kind.WALK or bool(re.search(side, last.text))
    if last.kind is Kind.TURN or re.search(rf"{side}$", last.text):
        onwards = re.match(
            r"straight|forward|down|along|all the way|(?:on |up )?to the (?!le|ri)", core
        )
        return length_in(core) is not None or bool(onwards)
    return angle_in(core) is not None or None not in (length_in(core), length_in(last.text))
