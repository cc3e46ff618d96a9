"""Tells from one clause's grammar what it is for, and finds the phrase that it is about.

The rules know function words, not what a verb asks the body to do: that is left to the model.
"""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from nicol_chat.language.words import (
    ARTICLES,
    AUXILIARIES,
    DETERMINERS,
    GENERIC,
    NEGATIONS,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    SUBJECTS,
    WH_WORDS,
    stem,
    without_opening,
    word_class,
)
from nicol_chat.spatial.places import mentions_place


class Mood(Enum):
    REQUEST = auto()
    FRAGMENT = auto()  # a noun phrase alone: an answer, a correction or a curt request
    REFUSAL = auto()  # of what it names
    QUESTION = auto()  # or any other request that words alone fulfil
    STATEMENT = auto()
    ASIDE = auto()  # a condition, a manner, or somebody else's words


@dataclass(frozen=True)
class Clause:
    mood: Mood
    lead: tuple[str, ...]  # the words before the phrase, without the polite opening
    phrase: str  # what it is about; may be empty
    text: str
    for_user: bool = False  # "bring me ...", "I want ..."
    continues: bool = False  # shares the verb of the clause before it
    corrects: bool = False  # takes the place of what was asked before


INTERJECTIONS = re.compile(
    r"(?:(?:please|kindly|now|just|first(?:ly)?|secondly|next(?! to)|finally|lastly|also|ok|okay"
    r"|alright|all right|well|oh|ah|um+|uh+|erm?|hm+|oops|hey|hi|hello|nicol|robot|yes|yeah|sure"
    r"|sorry|thanks(?: a \w+| so much)?|thank you|excuse me|actually|wait|great|good|cool"
    r"|perfect|nice|anyway|maybe"
    r"|no(?! need| more| \w+ing)|nope|perhaps|only|simply|afterwards|(?:after|before) that"
    r"|by the way|go ahead|go on)(?: |$))*"
)
REPORTING = re.compile(r"\b(?:said|says|told|asked|asks|shouted|yelled|wrote|goes|saying)\b")

_CLOSING = re.compile(
    r" (?:(?:please|now|again|too|also|instead|(?<!the )(?:first|second|third|next|last)|thanks"
    r"|afterwards"
    r"|thank you|nicol|out|up|(?:quick|slow|careful|gent)ly|as well|over|here|there|across|though"
    r"|(?:my|this) way|(?:right|straight) (?:now|away|here)|in my direction|(?:will|would) you"
    r"|for (?:me|us|a (?:second|sec|moment|minute|bit|while))|with your \w+(?: hand| arm)?"
    r"|(?:on|from|off|across) (?:the|this) table))$"
)
_TO_ME = re.compile(r"(?: (?:over|back|across|a bit|a little|closer))* (?:to|towards?) (?:me|us)$")
# Ways of asking that are not imperatives.
_ASKING = re.compile(
    r"\b(?:do not forget to|i (?:asked|told) you to|you (?=give|point|show|look|pass"
    r"|hand)(?=\w+ (?:me|at|to) .*(?:now|please)$)"
    r"|(?:can|could|will|would|might)(?: not)? (?:you|u)(?: mind| be (?:able|\w+ enough"
    r"|so kind as) to)?"
    r"|(?:can|could|may|might) (?:i|we)|(?:do you )?mind(?= \w+ing| if)|why (?:do not you|not)"
    r"|(?:is it|would it be) possible (?:for you )?to|let me|(?:how|what) about(?= you\b| \w+ing)"
    r"|(?<!that )you (?:can|could|may|should|must)(?! not)"
    r"|(?:i|we) (?:\w+ly |also |still |just )?(?:(?:would|will) (?:\w+ly )?(?:like|love|prefer|have"
    r"|take|rather|need)|could (?:\w+ly )?(?:use|do with)|want|need)(?: you)?(?: to)?)"
    r"(?: please| kindly| just| also| maybe| perhaps| possibly)*\b ?"
)
_CORRECTING = re.compile(
    r"(?:i (?:meant?|said|asked for|wanted)(?: to say)?|(?:how|what) about|make (?:it|that)"
    r"|(?:do )?(?:the )?same(?: thing| again)* (?:for|with))\b ?"
)
_SPEAKING = word_class(
    "tell say describe explain name list count spell guess ask think imagine remember forget talk"
    " know compare remind suggest recommend translate suppose pretend ignore leave keep answer"
    " write recite repeat introduce discuss teach calculate summarise summarize believe hear"
)
_STATES = AUXILIARIES | word_class("looks seems tastes smells belongs")
_PAST = word_class("gave got took found bought brought lost broke fell ate saw threw went won")


def read_clause(text: str, nouns: Collection[str], verbs: Collection[str]) -> Clause:
    """`nouns` are the stems of the words in the objects' names, and `verbs` the skills' names."""
    core = re.sub(r" would (?:be (?:great|good|nice|fine|lovely|handy)|help|do)$", "", text)
    core = without_opening(INTERJECTIONS, text if core.startswith("that") else core)
    asking, correcting = _asking(core, verbs), _CORRECTING.match(core)
    core = core[asking.end() :] if asking else without_opening(_CORRECTING, core)
    words = _unclosed(core).split()
    start = _phrase_start(words, nouns, verbs)
    lead, phrase = tuple(words[:start]), " ".join(words[start:])
    if not re.search(
        r"(?:\b(?:is|one|thing|object|item) closer|close(?:st)?|near\w*|next) to (?:me|us)$", phrase
    ):
        phrase = _unclosed(_TO_ME.sub("", phrase))
    if not phrase and re.search(
        r"\b(?:at|to|towards?) me\b|^look (?:over )?(?:here|\w+ way)", core
    ):
        phrase = "me"
    wanting = bool(asking and re.search(r"\b(?:i|we|me)\b", asking[0]) and "you" not in asking[0])
    first = words[0] if words else ""
    # In "let me give you this" it is the user who acts.
    offering = (
        wanting and (first in verbs or lead[1:2] == ("you",)) and not {"for", "ask"} & set(lead)
    )
    if offering or re.match(r"(?:i|we) (?:can|could) not\b", core):
        mood = Mood.STATEMENT
    elif NEGATIONS & set(lead) or first == "rather":
        mood = Mood.QUESTION if first in WH_WORDS else Mood.REFUSAL
    elif _speaks(lead, verbs, wanting):
        mood = Mood.QUESTION
    elif asking or correcting:
        mood = Mood.REQUEST if asking else Mood.FRAGMENT
    elif first in WH_WORDS or (first in AUXILIARIES and words[1:2] not in (["a"], ["another"])):
        mood = Mood.QUESTION
    elif first not in verbs and _has_subject(lead, phrase.split()):
        mood = Mood.STATEMENT
    elif first in PREPOSITIONS - {"at", "to", "like"} and not set(lead) & set(verbs):
        mood = Mood.FRAGMENT if mentions_place(core) else Mood.ASIDE  # "in that order"
    else:
        alone = not phrase and first not in verbs and not re.search(r"\b(?:me|us|please)\b", text)
        mood = Mood.FRAGMENT if alone or set(lead) <= PREPOSITIONS else Mood.REQUEST
    for_user = wanting or bool(re.search(r"\b(?:me|us|over|here|across|(?:my|this) way)\b", text))
    return Clause(mood, lead, phrase, text, for_user, corrects=bool(correcting and not asking))


def _asking(core: str, verbs: Collection[str]) -> re.Match[str] | None:
    """It may follow a preamble: "I was wondering whether you could ..."."""
    match = _ASKING.search(core)
    before = set(core[: match.start()].split()) if match else set()
    inside = before & (
        WH_WORDS | NEGATIONS | GENERIC | ARTICLES | _SPEAKING - {"think"} | {*verbs, "me"}
    )
    return None if not match or inside or REPORTING.search(core[: match.start()]) else match


def _speaks(lead: Sequence[str], verbs: Collection[str], wanting: bool) -> bool:
    if not lead or lead[0] in SUBJECTS or (set(lead) & set(verbs) and lead[0] not in _SPEAKING):
        return False
    if {"ask", "for"} <= set(lead) or "by" in lead:
        return False
    return bool(_SPEAKING & set(lead[:2])) or (lead[0] == "see" and not wanting)


def _has_subject(lead: Sequence[str], phrase: Sequence[str]) -> bool:
    """Whether there is a subject or a past tense, neither of which an imperative has."""
    if lead and (lead[0] in SUBJECTS | _PAST or re.fullmatch(r"\w{2,}[^e]ed", lead[0])):
        return True
    if (SUBJECTS - {"it", "there"} | _STATES) & set(lead[1:3]) and not WH_WORDS & set(lead):
        return True
    if lead and phrase and (phrase[0] in WH_WORDS or stem(phrase[0]) in GENERIC or "me" in lead):
        return False
    # In "my aunt lent me a pen" a verb and its object follow the noun.
    rest = list(itertools.takewhile(lambda w: w not in RELATIVES | PREPOSITIONS, phrase[1:]))
    if mentions_place(" ".join(rest)) and not _STATES & set(rest[:2]):
        return False
    objects = ARTICLES | {"me", "him", "us", "my"}
    return bool(
        objects & set(rest[1:])
        or (_STATES | _PAST) - {"can"} & set(rest)
        or ("can" in rest[1:-1] and not lead)
    )


def _phrase_start(words: list[str], nouns: Collection[str], verbs: Collection[str]) -> int:
    """The index of the noun phrase that the verb is about, or the length if there is none."""
    for index, word in enumerate(words):
        # "Your" begins a part of the robot, and the name of an object may be a verb too.
        verb = word in verbs or word == "can" or (index == 0 and words[1:2] in (["me"], ["the"]))
        if verb or "your" in words[max(0, index - 1) : index + 1]:
            continue
        if word in DETERMINERS:
            # The noun in "take a quick look at" or "have a peek at" is part of the verb.
            ahead = words[index + 1 : index + 4]
            if word in ("a", "another") and index and ("at" in ahead or set(ahead) & set(verbs)):
                continue
            return index
        embedded = word in ("what", "which") and not _SPEAKING & set(words[:index])
        if index and (embedded or word == "it"):
            return index
        if (
            word in PRONOUNS - {"it"}
            or stem(word) in GENERIC
            or (stem(word) in nouns and word not in PREPOSITIONS)
        ):
            return index
    after = [i + 1 for i, word in enumerate(words[:-1]) if word in ("me", "at")]
    bare = after and words[after[-1]] not in PREPOSITIONS | WH_WORDS | {"your", "me"}
    return after[-1] if bare else len(words)


def _unclosed(text: str) -> str:
    while closing := _CLOSING.search(text):
        text = text[: closing.start()]
    return text
