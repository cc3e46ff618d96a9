"""Works out which objects a noun phrase can mean. Only world knowledge is left to the model."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nicol_chat.judge import Judge
from nicol_chat.language.colours import adjectives
from nicol_chat.language.context import Context, Meaning
from nicol_chat.language.filters import by_colour, by_description, by_name, by_size, size_asked
from nicol_chat.language.names import named, stems
from nicol_chat.language.words import (
    ALL,
    DETERMINERS,
    GENERIC,
    OTHER,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    stem,
    words_of,
)
from nicol_chat.spatial.places import ORDINALS, select, split_place
from nicol_core.scene import TableObject, plain_name

_LONGEST = 24  # words of a phrase
_MOST_JUDGED = 20  # kinds of object for a plural, at about a second each
_EARLIER = re.compile(
    r"the (first|second|third|last|latter|previous)(?: one| thing| object| item)?"
    r"(?: of (?:th[eo]se|them|the)(?: two| three)?| from (?:earlier|before))?"
)
_NEW = re.compile(r"\bnew\b|(?: that)? i (?:just |have )*(?:added|put|placed|brought)\b.*")
_DONE = re.compile(
    r"(?: that)? you (?:just |have |were |are |had |first )*(gave|\w+(?:ed|ing|en|wn))\b"
)


async def resolve(phrase: str, context: Context, judge: Judge | None = None) -> Meaning:
    everything = list(context.labels)
    bare = re.sub(r"^the ", "", plain_name(phrase))
    for thing, label in context.labels.items():
        numbered = label != thing.full_name and bare == plain_name(label)
        if numbered or (
            bare == plain_name(str(thing.id)) and not named(words_of(bare), everything)
        ):
            return Meaning((thing,))
    if offered := list(context.offered):
        words = set(words_of(phrase)) - GENERIC - {"the"}
        order = {**dict(zip(ORDINALS, offered, strict=False)), "last": offered[-1]}
        if len(words) == 1 and (word := words.pop()) in order:
            return Meaning((order[word],))
        if (meaning := await _among(offered, phrase, context, None)).objects:
            return meaning
        if not meaning.certain and not (await _among(everything, phrase, context, None)).objects:
            return await _among(offered, phrase, context, judge)
    return await _among(everything, phrase, context, judge)


def is_pronoun(phrase: str) -> bool:
    return bool(
        re.fullmatch(
            r"(?:it|them|that|this|these|those|the same)(?: (?:one|thing|object)s?)?|one", phrase
        )
    )


def is_pointer(phrase: str) -> bool:
    """Whether it is one that goes with a pointing finger."""
    return bool(re.search(r"^(?:this|that|these|those)\b|\bi (?:am )?point", phrase))


def head_of(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words up to the noun, and those that describe it afterwards."""
    for index, word in enumerate(words):
        if index and word in (PREPOSITIONS | RELATIVES) - {"of"} and words[index - 1] != "of":
            return list(words[:index]), list(words[index:])
        if stem(word) in GENERIC and words[index + 1 : index + 2] != ["of"]:
            return list(words[: index + 1]), list(words[index + 1 :])
    return list(words), []


async def _among(
    pool: list[TableObject], phrase: str, context: Context, judge: Judge | None
) -> Meaning:
    words = words_of(phrase)[:_LONGEST]
    text = " ".join(words)
    if is_pronoun(text) or re.fullmatch(r".*\bi (?:am )?point(?:ed|ing)?(?: at| to)?", text):
        plural = bool(ALL & set(words))
        if context.pointed is not None and (
            is_pointer(text) or (context.pointed and not context.recent)
        ):
            return Meaning(tuple(t for t in pool if t in context.pointed), plural)
        meant = context.recent
        return Meaning(tuple(t for t in pool if t in meant or not meant), plural and bool(meant))
    if len(options := re.split(r" or (?=the |an? )", text)) > 1:
        either = [await _among(pool, option, context, judge) for option in options]
        fits = dict.fromkeys(thing for meaning in either for thing in meaning.objects)
        return Meaning(tuple(fits), certain=all(meaning.certain for meaning in either))
    if recalled := _recalled(text, context):
        rest, things = recalled
        fitting = await _among([thing for thing in pool if thing in things], rest, context, judge)
        return Meaning(tuple([thing for thing in things if thing in fitting.objects][:1]))
    whole = [word for word in words if word not in DETERMINERS]
    exact = [thing for thing in pool if stems(thing.full_name) == [stem(word) for word in whole]]
    rest, place = (text, None) if exact else split_place(text, context.viewpoint)
    head, tail = (words, []) if exact else head_of(rest.split())
    plural = bool(ALL & set(head)) or bool(head and head[-1] in ("ones", "things", "objects"))
    if OTHER & set(head):
        pool = [thing for thing in pool if thing not in context.recent] or pool
    found, description = by_name(pool, head, tail, context)
    colours = adjectives(words_of(rest)) if any(thing.colour for thing in found) else set()
    if description is not None and colours and not {"not", "non"} & set(words):
        if (coloured := await by_colour(found, description, colours, judge)) is None:
            return Meaning(certain=False)
        plural = plural or bool(re.search(r"[^s]s$", " ".join(head)))
        found, description = coloured, None
    if description is None and head and head[-1].endswith("s") and len(found) > 1:
        plural = plural or all(head[-1] not in words_of(thing.name) for thing in found)
    if description is None:
        found = by_size(found, head)
    if description is None and len({thing.name for thing in found}) > 1 and size_asked(head):
        description = rest  # Nothing is measured, but a melon is known to be bigger than a pea.
    if description is not None:
        if judge is None or not await judge.available():
            return Meaning(certain=False)
        plural = plural or bool(re.search(r"[^s]s$", " ".join(head)))
        if (plural or place) and len({thing.full_name for thing in found}) > _MOST_JUDGED:
            return Meaning(certain=False)
        description = re.sub(r"^(?:which|what) (?=\w+ (?:is|are) )", "the ", description)
        found = await by_description(found, description, judge, several=plural or bool(place))
    if place:
        anchors = await _anchors(place.anchor, context, judge)
        if not anchors.objects and not anchors.plural:
            return anchors
        found, plural = select(place, found, anchors.objects), False
    if len(found) > 1:
        found = [thing for thing in found if thing not in context.ruled_out]
    return Meaning(tuple(found if plural else _likeliest(found, head, context)), plural)


async def _anchors(phrase: str, context: Context, judge: Judge | None) -> Meaning:
    """The objects that a place is relative to; an empty plural if it is relative to a person."""
    objects: list[TableObject] = []
    for part in phrase.split(" and ") if phrase not in ("", "me", "us", "you") else ():
        anchor = await _among(list(context.labels), part, replace(context, ruled_out=()), judge)
        if not anchor.objects:
            return Meaning(certain=anchor.certain)
        objects += anchor.objects
    return Meaning(tuple(objects), plural=True)


def _likeliest(found: list[TableObject], head: list[str], context: Context) -> list[TableObject]:
    """One of several that fit, where something speaks for it or any will do."""
    recent = [thing for thing in found if thing in context.recent]
    alike = len({thing.full_name for thing in found}) == 1
    if pointed := [thing for thing in found if thing in (context.pointed or ())]:
        return pointed
    if PRONOUNS & set(head[:1]) and len(recent) == 1 and context.pointed is None:
        return recent
    if {"any", "either", "anything"} & set(head) or (alike and {"a", "an", "one"} & set(head[:1])):
        return found[:1]
    return found


def _recalled(text: str, context: Context) -> tuple[str, list[TableObject]] | None:
    """For "the thing you pointed at" or "the new one": the rest, and objects, likeliest first."""
    if context.new and _NEW.search(text):
        return _NEW.sub("", text), list(context.new)
    if match := _DONE.search(text):
        verb = {"gave": "give", "show": "point"}.get(match[1][:4], match[1])
        things = [thing for name, thing in context.done if verb.startswith(name[:4])]
        things = things or [thing for _, thing in context.done]
        rest = re.sub(r"\b(?:first|last|same|very) ", "", text[: match.start()])
        oldest = re.search(r"\b(?:first|beginning|start)\b", text)
        if things:
            return rest, things if oldest else things[::-1]
    if earlier := _EARLIER.fullmatch(text):
        things = list(dict.fromkeys(thing for _, thing in context.done))
        things = things[-2:] if "two" in text else things
        rank = ORDINALS.index(earlier[1]) if earlier[1] in ORDINALS else -1
        if things[1:] or (things and rank < 0):
            return "the one", things[::-1] if rank < 0 else things[rank:]
    if re.search(r"\b(?:we|i) (?:were |was |just )*(?:talk|spoke|mention|ask|discuss)\w*", text):
        return "the one", list(context.recent)
    return None
