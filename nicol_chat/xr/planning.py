"""From an order to its actions."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nicol_chat.language.conditions import presence
from nicol_chat.language.words import word_class
from nicol_chat.spatial.view import called
from nicol_chat.xr.handling import handle
from nicol_chat.xr.names import AbsentError, Names
from nicol_chat.xr.shaping import rotate, scale
from nicol_chat.xr.sights import movable
from nicol_chat.xr.step import Action, Kind, Order, Plan, UnclearError
from nicol_chat.xr.walking import Walker
from nicol_core.skills import Skill

PLANNED = word_class(
    "MoveTo MoveBy RotateTo RotateBy TakeObject PlaceObject RotateObject ScaleObject"
    " GetEnvironment Raycast"
)
_STAND_INS = {
    Kind.WALK: "go",
    Kind.TURN: "turn",
    Kind.HANDLE: "take",
    Kind.ROTATE: "rotate",
    Kind.SCALE: "scale",
}


def plan(order: Order, before: Sequence[Order], after: Sequence[Order], names: Names) -> Plan:
    walker = Walker(names, before, after)
    own = {Kind.WALK: walker.walk, Kind.TURN: walker.turn, Kind.FIND: walker.find}
    if order.kind in own:
        return own[order.kind](order.text)
    if order.kind is Kind.CALL:
        return _as_given(order.text)
    if order.kind is Kind.HANDLE:
        return handle(order.text, names, any(o.kind in (Kind.ROTATE, Kind.SCALE) for o in after))
    return (rotate if order.kind is Kind.ROTATE else scale)(order.text, names)


def calls(text: str, skills: Sequence[Skill]) -> list[Order]:
    """The orders of a text that is nothing but calls of skills."""
    call = rf"(?i)<?\b((?:{'|'.join(re.escape(s.name) for s in skills)})\([^()<>\n]*\))>?"
    if not skills or re.sub(call, "", text).strip(" \n;,."):
        return []
    return [Order(Kind.CALL, f"<{each}>") for each in re.findall(call, text)]


async def _as_given(tag: str) -> Plan:
    yield Action(tag)


def readings(order: Order, names: Names) -> list[Order]:
    """The order with each verb that the rules know in place of its own."""
    rest = order.text.partition(" ")[2]
    things = [thing for mention in names.mentions(rest) for thing in mention.things]
    direct = bool(re.match(r"(?:up |down )?(?:it|the|that|this)\b", rest))
    kinds = [Kind.ROTATE, Kind.SCALE] if direct else [Kind.WALK, Kind.TURN]
    if direct and (any(map(movable, things)) or not things):
        kinds.append(Kind.HANDLE)
    found = [replace(order, kind=kind, text=f"{_STAND_INS[kind]} {rest}") for kind in kinds]
    if direct and things:  # "Visit the plant", "inspect the door"
        found += [Order(Kind.WALK, f"go to {rest}"), Order(Kind.TURN, f"face {rest}")]
    return found


async def holds(test: str, names: Names) -> tuple[bool, str]:
    """Whether a condition holds, and the fact. What sight cannot settle is asked."""
    if test in names.told:
        return names.told[test], "" if names.told[test] else "Then I leave it."
    sights = names.sights
    if tested := presence(test):
        phrase, wanted = tested
        try:
            found = [await names.find(re.sub(r"^an? ", "any ", phrase))]
        except AbsentError:
            found = []
        except UnclearError as several:
            found = list(several.candidates)
        if visible := [thing for thing in found if thing.id in sights.visible]:
            sights.recent = visible[0]
            return wanted, f"I see the {called(visible[0])}."
        return not wanted, str(AbsentError(phrase))
    mentions, words = names.mentions(test), test.split()
    if len(mentions) == 2:
        between = " ".join(words[mentions[0].end : mentions[1].start])
        if placed := re.fullmatch(r"is (?:still )?(not )?on(?: top of)?", between):
            upper, lower = [await names.one(each) for each in mentions]
            on, sights.recent = upper in sights.riders(lower), upper
            fact = f"The {called(upper)} is {'' if on else 'not '}on the {called(lower)}."
            return on != bool(placed[1]), fact
    raise UnclearError(f"I cannot tell whether {test}. Is that so?", test)
