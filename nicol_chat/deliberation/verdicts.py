"""Decides whether a condition holds at the table."""

import re
from dataclasses import dataclass, replace

from nicol_chat.judge import Judge
from nicol_chat.language.colours import likeness
from nicol_chat.language.conditions import presence
from nicol_chat.language.context import Context
from nicol_chat.language.names import mentioned, spoken
from nicol_chat.language.referents import resolve
from nicol_chat.language.words import (
    COLOURS,
    DETERMINERS,
    capitalised,
    listed,
    turned_round,
    words_of,
)
from nicol_chat.spatial.places import split_place
from nicol_core.scene import TableObject

_PROPERTY = re.compile(
    r"(?P<thing>.+?) (?P<verb>is|are|looks?|lies) (?:still |really )?(?P<no>not )?(?P<what>.+)"
)
_AMOUNT = re.compile(
    r"(?:(?P<bound>more than|over|at least|fewer than|less than|at most|exactly|only) )?"
    r"(?P<count>\d{1,3}|one(?= \w)) (?P<thing>.+)"
)


@dataclass(frozen=True)
class Verdict:
    holds: bool | None  # None if neither sight nor common knowledge settles it
    fact: str = ""  # a sentence
    objects: tuple[TableObject, ...] = ()  # what it is about
    question: str = ""  # that the user could settle it by
    absent: bool = False


async def verdict(test: str, context: Context, judge: Judge | None) -> Verdict:
    if tested := presence(test):
        return await _presence(*tested, context, judge)
    if not (match := _PROPERTY.fullmatch(test)):
        return Verdict(None)
    meaning = await resolve(match["thing"], context, judge)
    if not meaning.objects and (
        meaning.certain and (not judge or await judge.could_lie_on_table(match["thing"]))
    ):
        return Verdict(False, f"I see no {_bare(match['thing'])}.", absent=True)
    subject = listed(spoken(meaning.objects)) if meaning.settled else match["thing"]
    verb = "are" if match["verb"] in ("are", "look") else "is"
    question = f"{verb.title()} {subject} {match['no'] or ''}{match['what']}?"
    holds = None
    if meaning.settled and not meaning.objects[1:]:
        holds = await _has(meaning.objects[0], match["what"], context, judge)
    if holds is None:
        return Verdict(None, objects=meaning.objects, question=turned_round(question))
    fact = f"{capitalised(subject)} is {'' if holds else 'not '}{turned_round(match['what'])}."
    return Verdict(holds != bool(match["no"]), fact, meaning.objects)


async def _presence(phrase: str, wanted: bool, context: Context, judge: Judge | None) -> Verdict:
    amount = _AMOUNT.fullmatch(phrase)
    meaning = await resolve(f"all {amount['thing']}" if amount else phrase, context, judge)
    if not meaning.certain:
        return Verdict(None, question=f"Is there {'' if wanted else 'not '}{phrase}?")
    things = tuple(thing for thing in meaning.objects if thing in context.labels)
    if amount:
        more = len(things) - (1 if amount["count"] == "one" else int(amount["count"]))
        bounds = {"more than": more > 0, "over": more > 0, "at most": more <= 0}
        bounds |= dict.fromkeys(("fewer than", "less than"), more < 0)
        bounds |= dict.fromkeys(("exactly", "only"), more == 0)
        there = bounds.get(amount["bound"], more >= 0)
        return Verdict(there == wanted, f"I count {len(things)}.", things)
    if not things:
        vague = re.match(r"(?:something|anything|it|one)\b", _bare(phrase))
        fact = "I see nothing like that." if vague else f"I see no {_bare(phrase)}."
        return Verdict(not wanted, fact, absent=True)
    # "If there is a cup, give it to me" is content with any of them.
    things = things[:1] if meaning.ambiguous and re.match(r"an? |any|some", phrase) else things
    return Verdict(wanted, f"I see {listed(spoken(things))}.", things)


async def _has(thing: TableObject, what: str, context: Context, judge: Judge | None) -> bool | None:
    words = words_of(thing.full_name)
    if what in words:
        return True
    if what in COLOURS and (thing.colour or COLOURS & set(words[:-1])):
        return bool(likeness([what], thing))
    if place := split_place(f"the one {what}")[1]:
        anchors = mentioned(place.anchor, list(context.labels))
        if (sides := place.words & {"left", "right"}) and not anchors:
            return (place.viewpoint.sees(thing.position)[1] > 0) == ("left" in sides)
        if anchors and place.words & {"left", "right", "behind", "front", "between"}:
            # It need not be the nearest of those on that side.
            context = replace(context, labels={t: context.labels[t] for t in (thing, *anchors)})
        return thing in (await resolve(f"the one {what}", context)).objects
    if what.split()[0] in DETERMINERS and judge and await judge.available():
        return await judge.is_a(thing.full_name, what)
    return None  # That lemons are ripe, or cups empty, says nothing of this one.


def _bare(phrase: str) -> str:
    return re.sub(r"^(?:the|an?|my|your|some|any) ", "", phrase)
