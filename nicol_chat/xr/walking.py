"""Orders to walk, to turn and to find something."""

import re
from collections.abc import Sequence

from nicol_chat.language.amounts import angle_in, bare_number_in, length_in
from nicol_chat.language.words import words_of
from nicol_chat.spatial.places import ORDINALS
from nicol_chat.spatial.view import bearing, distance, is_place, viewpoint
from nicol_chat.xr.names import AbsentError, Names, is_end
from nicol_chat.xr.step import Kind, Order, Plan, UnclearError, action
from nicol_chat.xr.verbs import GOING, SIDE_TURN
from nicol_core.scene import TableObject
from nicol_core.skills import SkillError

_FAR = 100.0  # m; a wall ends the walk
_STEP, _BIT, _PAST = 0.75, 0.5, 1.5  # m
_AHEAD = 50.0  # degrees to either side
_SLIGHT = 20.0  # degrees
_WHICH_WAY = "Which way should I turn, left or right?"
_WAYS = r"(?:corridor|hall(?:way)?|passage(?:way)?|section|stretch|segment|leg|path|way|one)"
_END = re.compile(
    r"(?:(?:the|its|an?|this|that|next|very|far|other|dead|back|first|second|third|last"
    r"|final|t|l|left|right|hand) )*(?:end|ends|wall|corner|junction|intersection|bend"
    rf"|turn(?:ing)?|stop|crossing|obstacle|collision|opening|blocked|side|{_WAYS})\b"
)
_BOUND = re.compile(
    r"\b(?:(?:until|till|when|once|after|as soon as)(?: you| we)?(?: have| are| can)?"
    r"(?: (?:reach|hit|see|get|got|come|arriv|stand|find|meet|fac|run|bump)\w*)?"
    r"(?: right| directly)?(?: (?:in front of|next to|to|at|into|by))?"
    r"|up to|to|towards?|at|into|in front of|before|reach(?:ing)?|approach|enter|as far as|for) "
)
_WEAK_BOUNDS = ("at", "for", "into", "in front of", "before")
_ALL_THE_WAY = re.compile(
    rf"\b(?:{_WAYS}s|corners|bends|maze|labyrinth|(?:last|final) {_WAYS})\b(?<!ones)(?<! ways)"
)
_WAY_OUT = re.compile(r"(?:the )?(?:exit|finish|goal|destination|way out)\b")
_ORDINAL = re.compile(rf"\b({'|'.join(ORDINALS)}) {_WAYS}\b|\b{_WAYS} (?:number )?([1-5])\b(?! m)")
_SIDE = re.compile(r"\b(?:left|right)\b")
_ORIGIN = re.compile(r"where (?:i|we|you) (?:\w+ )?(?:started|began|came from)|the beginning")
_NO_SIDE = re.compile(
    r"\b(?:on (?:your|my|the|our) (?:left|right))\b"
    r"|(?<!turn )(?<!go )(?<!a )(?<!the )\bright (?=now|away|there|after|before|in front)"
)
_SIDEWAYS = re.compile(
    rf"(?:^|\b(?:{GOING}|then|again|m|met\w+|steps?|paces?|feet|cm|bit|little|slightly|it|corner"
    rf"|round|around|{_WAYS}) )(?:(?:off |over )?to (?:the|your|my) |an? )?(left|right)\b"
)


class Walker:
    """`before` and `after` are the orders around the one that is planned."""

    def __init__(self, names: Names, before: Sequence[Order], after: Sequence[Order]) -> None:
        self._names, self._sights = names, names.sights
        moving = (Kind.WALK, Kind.TURN)
        self._before = [order for order in before if order.kind in moving]
        # "The corridor goes on to the left"
        self._bend_told = any(o.kind is Kind.REMARK and _SIDE.search(o.text) for o in before[-1:])
        self._after = [order for order in after if order.kind in moving]

    async def walk(self, text: str) -> Plan:
        text = re.sub(rf"\b({_WAYS}) on (?=\w+ (?:left|right)\b)|\bonce (?=more|again)", _to, text)
        text = _ORIGIN.sub("the start", _NO_SIDE.sub("", text))
        metres, side = length_in(text), self._side(text)
        if metres is None and re.fullmatch(r".*(?:forwards?|back\w*|by|ahead|move) -?[\d.]+", text):
            metres = bare_number_in(text)
        if metres is None and re.search(r"\b(?:bit|little|slightly|closer)\b|^step", text):
            metres = _STEP if text.startswith("step") else _BIT
        backwards = re.search(r"\bback(?:wards?)?\b(?! (?:to|wall))|\breverse\b", text)
        if side and metres is not None and not re.search(r"\b(?:go|head|walk)\w* (?:le|ri)", text):
            forward = re.search(r"\b(?:forwards?|ahead)\b", text)
            yield action("MoveBy", side * metres, metres if forward else 0)
            return
        if side:
            measured = any(re.search(r"\d", order.text) for order in self._before[-1:])
            async for step in self._turn_off(text, 90 * side, metres is None and not measured):
                yield step
            unbounded = metres is None and not re.search(r"\b(?:until|till|to the end)\b", text)
            if unbounded and (self._next is Kind.WALK and not self._side(self._after[0].text)):
                return
            text = re.sub(r"\b(?:at|when|once|after) .*", "", text)
        if metres is not None and not re.search(r"\b(?:to|until|till) (?!go|move|walk)", text):
            if (towards := re.search(r"\btowards? (.+)", text)) and not _END.match(towards[1]):
                yield action("RotateTo", await self._names.find(towards[1]))
            yield action("MoveBy", 0, -metres if backwards else metres)
        elif backwards and not _BOUND.search(text):
            yield action("MoveBy", 0, -_STEP)
        else:
            async for step in self._to_bound(text, metres, turned=bool(side)):
                yield step

    async def turn(self, text: str) -> Plan:
        text = re.split(r" (?:so|such) ", _NO_SIDE.sub("", text))[0]
        degrees = angle_in(text) or bare_number_in(re.split(r" (?:into|at|towards?) ", text)[0])
        sense = re.search(r"\b(left|right|counterclockwise|clockwise)\b", text)
        around = re.search(
            r"\b(?:around|round|back|behind|opposite|other way|way \w+ came)\b(?! the)", text
        )
        facing = re.search(r"\b(?:face|facing|towards?|to|look at|into) (?!face)(.+)", text)
        if not sense and degrees is None and facing and not around:
            if _END.match(facing[1]) or "corner" in text:
                yield action("RotateTo", self._way_on())
                return
            async for step in self._reach(facing[1], "RotateTo"):
                yield step
            return
        if degrees is None:
            degrees = _SLIGHT if re.search(r"\b(?:bit|little|slightly)\b", text) else 90.0
            degrees = 180.0 if around and not sense else degrees
            times = re.search(r"\b(\d) times\b|\btwice\b", text)
            degrees *= int(times[1] or 2) if times else 1
        if sense:
            degrees = abs(degrees) * (1 if sense[1] in ("right", "clockwise") else -1)
        elif "corner" in text:
            async for step in self._to_end(soft=True):
                yield step
            yield action("RotateTo", self._way_on())
            return
        elif degrees > 0 and degrees % 180:
            raise UnclearError(_WHICH_WAY)
        async for step in self._turn_off(text, degrees, seeks=False):
            yield step

    async def find(self, text: str) -> Plan:
        wanted = re.sub(r".*?\b(?:find|finding|locate|for) (?:me |us )?", "", text, count=1)
        if re.match(r"(?:your|our|the|a) way\b", wanted):
            steps = self.walk(wanted)
        else:
            steps = self._reach(wanted, "RotateTo")
        async for step in steps:
            yield step

    @property
    def _next(self) -> Kind | None:
        return self._after[0].kind if self._after else None

    def _side(self, text: str) -> int:
        """1 for right. In "right to the end" it is none, while there is an end ahead."""
        match = _SIDEWAYS.search(re.split(r"\b(?:until|till|where|which)\b", text)[0])
        if not match:
            return 0
        stress = re.match(r" (?:to|up|down|through|past|along|ahead|on|in)\b", text[match.end() :])
        if match[1] == "right" and stress and "the right" not in match[0] and self._end_ahead():
            return 0
        return 1 if match[1] == "right" else -1

    async def _turn_off(self, text: str, degrees: float, seeks: bool) -> Plan:
        """First goes to where the turn is: "at the door", or for "take a left" the next corner."""
        at = re.search(
            r"\b(?:at|(?:just |right )?(?:before|in front of)|(?:when|once|after|upon|as soon as)"
            r"(?: you| we)?(?: have| are)? \w+(?: (?:to|at))?) ((?:the|an?|its) .+)",
            text,
        )
        if at and not _END.match(at[1]):
            steps = self._reach(at[1], "MoveTo")
        elif at or seeks or re.search(rf"{SIDE_TURN}|\b(?:into|corner)\b", text):
            steps = self._to_end(soft=True, blind=bool(at))
        else:
            steps = None
        if steps:
            async for step in steps:
                yield step
        yield action("RotateBy", degrees)

    async def _to_bound(self, text: str, metres: float | None, turned: bool) -> Plan:
        """The last bound that is named counts, unless it only says where the one before it is."""
        bounds = [(m[0].strip(), text[m.end() :]) for m in _BOUND.finditer(text)]
        bounds = [(word, rest) for word, rest in bounds if _is_bound(rest)]
        strong = [each for each in bounds if each[0] not in _WEAK_BOUNDS]
        rest = (strong or bounds or [("", "")])[-1 if strong else 0][1]
        arriving = bool(re.match(r"(?:at|when|once|after|as soon|upon|on|before)\b", text))
        named = self._names.mentions(rest)
        if named and not _END.match(rest) and not rest.startswith(("the ", "a ", "an ")):
            rest = " ".join(rest.split()[named[0].start :])  # "until you are level with the door"
            named = self._names.mentions(rest)
        is_named = bool(named) and named[0].start == 0
        if is_named or (rest and not (_END.match(rest) or _WAY_OUT.match(rest))):
            steps = self._reach(rest, "MoveTo", or_end=bool(re.search(r"\b(?:end|wall)\b", text)))
        elif _WAY_OUT.match(rest) or (_ALL_THE_WAY.search(text) and not self._enters(text, rest)):
            if sum(map(_walks, self._after)) > 1 and not self._before:
                return  # It only announces the steps that follow.
            steps = self._to_last_end()
        elif (ordinal := _ORDINAL.search(text)) and not self._enters(text, rest):
            steps = self._to_nth_end(ordinal[1] or ORDINALS[int(ordinal[2]) - 1])
        elif metres is not None and not self._end_ahead():
            yield action("MoveBy", 0, metres)
            return
        elif not rest and self._next is Kind.WALK and self._goes_on(text):
            return  # "Go straight on, and stop at the door" is one move.
        elif not rest and not self._after and (passed := re.search(r"\bpas(?:t|s) (.+)", text)):
            thing = await self._names.find(passed[1])
            ahead = viewpoint(self._sights.view).sees(thing.position)[0]
            yield action("MoveBy", 0, round(max(ahead, 0) + _PAST, 1))
            return
        else:
            bends = (
                not self._before
                or self._bend_told
                or re.search(r"\b(?:follow|next|a?round)\b", text)
            )
            steps = self._to_end(arriving, blind=True, bends=bool(bends) and not turned)
        async for step in steps:
            yield step

    def _enters(self, text: str, rest: str) -> bool:
        """ "Go into the second corridor" names no end of it."""
        return bool(rest) and not re.search(r"\b(?:ends?|through|wall|down|along)\b", text)

    def _goes_on(self, text: str) -> bool:
        following = self._after[0].text
        bounded = length_in(following) is not None or re.match(
            r"(?:at|when|once|until)\b", following
        )
        return bool(
            bounded and not self._side(following) and not re.search(r"\bas (?:far|long)", text)
        )

    async def _to_end(self, soft: bool, blind: bool = False, bends: bool = False) -> Plan:
        """One move. If `soft`, it may be there already. `blind` allows a walk up to the wall."""
        sights = self._sights
        if ahead := self._end_ahead():
            yield action("MoveTo", ahead)
        elif bends and not soft and (ends := self._ends(fresh=True)):
            yield action("MoveTo", ends[0], thought="The way goes on around the corner.")
        elif blind and not (soft and (self._before or any(map(is_end, sights.known.values())))):
            yield action("MoveBy", 0, _FAR)

    async def _to_nth_end(self, ordinal: str) -> Plan:
        def known() -> list[TableObject]:
            things = self._sights.known.values()
            return [thing for thing in things if is_end(thing) and ordinal in words_of(thing.name)]

        while not known() and (ends := self._ends(fresh=True)):
            yield action("MoveTo", ends[0], thought="I cannot see that far, so I go on.")
        if not known():
            async for step in self._to_end(soft=False, blind=True):
                yield step
        elif distance(self._sights.view, known()[0]) > _BIT:
            yield action("MoveTo", known()[0])

    async def _to_last_end(self) -> Plan:
        if not any(map(is_end, self._sights.known.values())):
            raise UnclearError("I do not know the way. Which turns should I take?")
        while ends := self._ends(fresh=True):
            yield action("MoveTo", ends[0], thought="The way goes on there.")

    async def _reach(self, phrase: str, skill: str, or_end: bool = False) -> Plan:
        """What has not been seen is looked for: where it has not been yet, and then behind."""
        sights, turned = self._sights, False
        searched: set[str | int] = set()
        while True:
            try:
                sights.recent = thing = await self._names.find(phrase, self._is_elsewhere)
                yield action(skill, thing)
                return
            except AbsentError as error:
                missing = error.bare
            if or_end:
                async for step in self._to_end(soft=False, blind=True):
                    yield step
                return
            thought = f"I see no {missing}, so I look for it."
            places = [t for t in sights.known.values() if is_place(t) and t.id not in searched]
            places.sort(key=lambda place: distance(sights.view, place))
            places = [place for place in places if distance(sights.view, place) > _PAST]
            # The start lies back along the way, and anything else where it has not been.
            places = [place for place in places if sights.visited(place) == (missing == "start")]
            if not turned and (missing == "start" or not places):
                turned = True
                yield action("RotateBy", 180, thought=thought)
            elif places:
                searched |= {places[0].id, *(t.id for t in self._here())}
                turned = False
                yield action("MoveTo", places[0], thought=thought)
            else:
                yield action("RotateBy", 180, thought="It is not behind me either.")
                raise SkillError(f"I have looked around, and see no {missing}.")

    def _is_elsewhere(self, thing: TableObject) -> bool:
        return thing.id != self._sights.view.held

    def _here(self) -> list[TableObject]:
        view = self._sights.view
        return [thing for thing in self._sights.known.values() if distance(view, thing) <= _PAST]

    def _ends(self, fresh: bool = False) -> list[TableObject]:
        """Those in view, the nearest first; if `fresh`, only where it has not been."""
        sights = self._sights
        ends = [t for t in sights.view.objects if is_end(t) and not (fresh and sights.visited(t))]
        return sorted(ends, key=lambda end: distance(sights.view, end))

    def _end_ahead(self) -> TableObject | None:
        view = self._sights.view
        return next((end for end in self._ends() if abs(bearing(view, end)) < _AHEAD), None)

    def _way_on(self) -> TableObject:
        if len(ends := self._ends(fresh=True)) != 1:
            raise UnclearError(_WHICH_WAY)
        return ends[0]


def _to(match: re.Match[str]) -> str:
    """ "The corridor on the left" gives a side, and "once more" no bound."""
    return f"{match[1]} to " if match[1] else ""


def _walks(order: Order) -> bool:
    return order.kind is Kind.WALK and order.has_verb and not order.text.startswith("stop")


def _is_bound(rest: str) -> bool:
    """Not "to go on" or "to the left"."""
    return not re.match(
        rf"(?:{GOING}|turn (?!a)|be |you|we |\d|about|(?:the |your |my )?(?:left|right)\b(?! \w+))"
        r"|(?:the |your |my )?(?:left|right) (?:and|until|to|for|into)"
        r"|a (?:while|bit)|possible|me\b|it (?:ends|turns|bends|stops|goes)|there is|not? |can",
        rest,
    )
