"""Finds the sentences in which the robot says that it has done or sees what it has not."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from nicol_chat.language.names import mentioned, stems
from nicol_chat.language.words import FUNCTION_WORDS, GENERIC, plain, word_class
from nicol_core.scene import TableObject
from nicol_core.skills import Call

_DOER = r"\b(?:i|we) (?:(?:have|had|am|was|just|already|now|also|did|successfully|been) )*"
_GIVING = r"gave|given|giving|hand(?:ed|ing)|pass(?:ed|ing)|push(?:ed|ing)|brought|slid"
_HANDLING = r"pick(?:ed|ing)|grabbed|lifted|moved|placed|put|fetched|opened|threw|thrown|took|taken"
_THING = re.compile(r"(?:(?:you|over|up|at|to) )*(?:it|them|(?:the|your|that) (\w+))\b")
_PASSIVE = re.compile(r"(.+) (?:has|have) been (?:given|handed|passed|pushed) (?:over|to you)")
_OFFERING = re.compile(r"\bt?here (?:you go\b|you are(?! \w))|^(?:all )?done\W*$")
_PRESENTING = re.compile(
    r"\bhere (?:is|are|comes) (?:the|your|an?) ((?:(?!(?:about|of|on|for)\b)\w+ ?){1,3})"
    r"|\bt?here (?:it is|they are)(?! \w)"
)
_DENIAL = re.compile(
    r"\b(?:not|no(?! problem| worries)|never|unable|sorry|afraid|unfortunately|failed|nothing)\b"
)
_CONFIRMING = re.compile(
    r"\b(?:remember\w*|learn\w*|memor\w+|forg[eo]t\w*|noted|got it|done|from now on|now i|i now"
    r"|i (?:will )?(?:know|call|recogni[sz]e))\b"
)
_SEEING = re.compile(r"\b(?:i (?:(?:can|do|also|still) )*see|there is|the table holds) (an? .+)")
_SEEN = re.compile(r"(?:^|(?:,|and) )an? (?!few|lot|couple|number|variety)(\w+(?: \w+){0,2})")
_NOT_ON_IT = word_class("table person user man woman human hand")
_HANDS_OFF = ("look", "point")  # these leave an object where it is


@dataclass(frozen=True)
class Deeds:
    """What has worked."""

    ever: Collection[Call]
    now: Sequence[Call]  # in this turn
    owed: Collection[str]  # skills that were asked for with an object; "" for any


def explains(speech: str, reason: str, objects: Sequence[TableObject]) -> bool:
    """Whether the speech owns up to a failure, with a word of its reason beyond the names."""
    names = {word for thing in objects for word in stems(thing.full_name)}
    keywords = set(stems(reason)) - FUNCTION_WORDS - names - {"table"}
    admits = "?" in speech or _DENIAL.search(plain(speech))
    return bool(admits and (not keywords or keywords & set(stems(speech))))


def confirms(sentence: str) -> bool:
    """Whether it tells the user that a name is learned or forgotten."""
    said = plain(sentence)
    return bool(_CONFIRMING.search(said)) and not _DENIAL.search(said) and said[-1] != "?"


def assertions(sentence: str) -> list[str]:
    """Its clauses in plain words, without those that deny, suppose or ask."""
    parts = re.split(r" [,;:] | but | and (?=now|i\b|then)", plain(sentence))
    return [part for part in parts if not (_DENIAL.search(part) or re.search(r"\bif\b|\?$", part))]


def unfounded(
    sentence: str, verbs: Collection[str], deeds: Deeds, objects: Sequence[TableObject]
) -> bool:
    """`verbs` are the skills, real or invented."""
    known = list({t.id: t for t in [*_reached(deeds.ever), *objects]}.values())
    for part in assertions(sentence):
        if passive := _PASSIVE.match(part):
            part = f"i gave {passive[1]}"
        if _presents_falsely(part, deeds, known) or _reports_falsely(part, verbs, deeds, known):
            return True
    return False


def sees_falsely(sentence: str, asked: str, objects: Sequence[TableObject]) -> bool:
    """Whether, in talk of the table, it lists a thing that shares no word with any on it."""
    said = plain(sentence)
    seen = _SEEING.search(said)
    if not seen or _DENIAL.search(said) or re.search(r"\bif\b|\?$", said):
        return False
    if not re.search(r"\b(?:(?:the|this|my|your) table|you see \?)", f"{plain(asked)} {said}"):
        return False
    known = {word for thing in objects for word in stems(thing.full_name)} | GENERIC | _NOT_ON_IT
    phrases = _SEEN.findall(re.sub(r" (?=and |on |in )", " , ", seen[1]))
    return any(not known & set(stems(phrase)) for phrase in phrases)


def _presents_falsely(part: str, deeds: Deeds, objects: Sequence[TableObject]) -> bool:
    owed = deeds.owed
    calls = [
        call for call in deeds.now if call.objects and (call.name in owed or "" in owed or not owed)
    ]
    if shown := _PRESENTING.search(part):
        words = (shown[1] or "").strip()
        named = [t for t in mentioned(words, objects) if stems(words)[-1] in stems(t.name)]
        return not _covers(calls, named) if named else bool(owed) and not calls
    return bool(owed and _OFFERING.search(part)) and not calls


def _reports_falsely(
    part: str, verbs: Collection[str], deeds: Deeds, objects: Sequence[TableObject]
) -> bool:
    # It always looks at the table, so it may say that it does.
    forms = {verb: _forms(verb.lower()) for verb in verbs if verb != "look"}
    forms |= {"give": _GIVING, "": _HANDLING, "point": rf"{_forms('point')}|show(?:ed|n|ing)"}
    for verb, form in forms.items():
        claim = re.search(rf"{_DOER}(?:{form})\b(?! out that) ?(.*)", part)
        if not claim:
            continue
        named, thing = mentioned(claim[1], objects), _THING.match(claim[1])
        if verb in ("give", "", "point") and not named:
            meant = thing and (deeds.owed or claim[1].startswith(("you ", "at ", "to ")))
            if not meant and not claim[1].startswith(("at you", "to you")):
                continue  # "I put the fun in function"
        recalled = not deeds.owed and (not thing or not thing[1] or thing[1] in GENERIC)
        calls = [
            call
            for call in (deeds.ever if named or recalled else deeds.now)
            if call.name == verb or (not verb and call.objects and call.name not in _HANDS_OFF)
        ]
        if not calls or not _covers(calls, named):
            return True
    return False


def _forms(verb: str) -> str:
    """Those that tell of a deed: "waved", "waving", "point at"."""
    return rf"{re.escape(verb.removesuffix('e'))}\w?(?:ed|ing)|{re.escape(verb)}(?= (?:at|to) )"


def _reached(calls: Collection[Call]) -> list[TableObject]:
    return [thing for call in calls for thing in call.objects]


def _covers(calls: Collection[Call], named: Sequence[TableObject]) -> bool:
    """Whether each kind of object that is named was acted on."""
    kinds = {stem for thing in _reached(calls) for stem in stems(thing.name)[-1:]}
    ids = {thing.id for thing in _reached(calls)}
    every_kind = all(set(stems(thing.name)[-1:]) <= kinds for thing in named)
    return not named or (every_kind and any(thing.id in ids for thing in named))
