"""Chooses the few entries that a turn asks about. Any other turn gets none, and costs nothing."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from nicol_chat.grammar import literal, rooted
from nicol_chat.language.words import AUXILIARIES, WH_WORDS, plain, words_of
from nicol_chat.memory.deeds import as_call, recall_deeds
from nicol_chat.memory.entry import Entry, clipped
from nicol_chat.memory.facts import CORRECTION, name_in, subject_of
from nicol_chat.memory.terms import LIGHT, index, is_being, is_known, term, terms
from nicol_chat.memory.wording import retold
from nicol_core.skills import Call

BUDGET = 400  # characters of notes in one turn
UNKNOWN = "The user has not told me that, so I say that I do not know."
UNSURE = "If that is no answer, I say that I do not know."

_MOST = 3  # entries for one question
_MOST_QUESTIONS = 3  # in one turn
_NEAR = 0.8  # of the best score
_NAME = term("name")
_MEASURES = terms("number code password address size colour")
# Left free, a small model answers "My name is Jo", or gives its own age for the user's.
_IGNORANT = literal("I don't know", "I don't remember") + r" [^<>\[\]\n.!?]* [.!]"
_REST = r" [^<>\[\]\n]+"

_ASKING = re.compile(
    r"\b(?:(?:tell|remind|greet|call) me|(?:say|recall|repeat|list|spell|remember) (?:my|what)"
    r"|suggest|recommend|summari[sz]e|i (?:have )?(?:forgot|forgotten|forget|wonder))\b"
)
_ADVICE = re.compile(r"\b(?:should|suggest|recommend|(?:can|could|may) i)\b")
_PLAIN = re.compile(
    r"(?:\b(?:is|was) |^(?:do you \w+|tell me) )my(?: \w+){1,3}$|\b(?:did|have) i\b"
)
_OF_USER = re.compile(
    r"\b(?:(?:wh(?:at|o|en|ere|ich)|how \w+)(?: \w+){0,3} (?:is|are|was|were|does|did)"
    r"(?: the \w+ of)?|remember|know|recall|(?:tell|remind) me(?: of)?|say|what|where|when) my\b"
    r"|\b(?:wh(?:at|o|en|ere|ich)|how (?:many|old|tall))\b.*\bi(?: \w+ly| not)? ?(?:$|(?:am$|live"
    r"|work|study|come from|from|like|love|prefer|enjoy|hate|own|drive|play|speak|born|called"
    r"|allergic|grow up|grew up|do for|do$|have$|keep$)\b)"
    r"|\b(?:do|did) i (?:have|own) (?:an?|any) |\bdid i (?:ever )?(?:tell|mention)\b"
)
_ALL_OF_USER = re.compile(
    r"\b(?:know|remember|learn\w*|told you|tell you)\b.* about (?:me|myself)$"
)
_OF_TALK = re.compile(
    r"\b(?:did|have|had|were) (?:i|you|we) (?:\w+ )?(?:say|said|tell|told|ask|talk|discuss|mention"
    r"|suggest|recommend|answer|chat|speak|spoke)|\b(?:i|you|we) (?:\w+ )?(?:said|told|asked|talked"
    r"|discussed|mentioned|suggested|recommended)\b|\b(?:first|earlier|last) question\b"
    r"|\bour (?:conversation|chat)\b"
)
_TALKING = frozenset(
    terms(
        "discuss suggest recommend answer chat speak question conversation summarise summarize "
        "first last beginning start"
    )
)
_OF_DEEDS = re.compile(
    r"\b(?:did|have|had) (?:you|we)\b|\b(?:you|we) (?:have |had |\w+ly |just |first )*"
    r"(?:\w+ed|gave|given|took|taken|brought|went|put|did|done|shown)\b"
    r"|\bi (?:get|got|receive\w*)\b.*\bfrom you\b"
)
_OWN_DEED = re.compile(  # and no request beside it
    r"(?:(?:wh|how)\w*(?: \w+){0,3} )?(?:did|have) you(?: (?!and\b|then\b)\w+)+(?: \?)*"
)
_OF_SCENE = {
    "removed": r"\b(?:remov|disappear|vanish|missing|gone\b|(?:took|take|taken)\b.*\b(?:away|off))",
    "added": r"\b(?:added|add\b|appear|(?:did|have) i (?:put|place|bring|brought))",
    "moved": r"\b(?:(?:was|were|been|has|have|i) moved|did i move)\b",
    "resized": r"\b(?:was|were|been) (?:resized|scaled)\b",
    "first": r"\b(?:was|were|lay|used to)\b.*\b(?:table|t?here|view)\b",
}
# "My left" and "my object" are asked of the senses, and "my options" of common sense.
_PRESENT = frozenset(
    terms(
        "left right side front hand arm finger face head body gesture position location heading "
        "direction view option choice chance turn next guess"
    )
)


@dataclass(frozen=True)
class Recollection:
    notes: list[str] = field(default_factory=list)
    deeds: list[Call] = field(default_factory=list)  # that the notes tell of, and a reply may claim
    grammar: str = ""  # for the reply, if the turn is one question about the user or a deed
    of_past: bool = False  # the turn does nothing but ask what is remembered
    doubtful: list[Entry] = field(default_factory=list)  # facts that may or may not answer it


@dataclass(frozen=True)
class Situation:
    entries: Sequence[Entry]
    fresh: Collection[str]  # the ids of those that the model has just read in its history
    visible: Collection[str]  # terms in the names of the objects
    reported: Collection[str]  # terms in what else the model has read: from the senses, say
    offers: bool = True  # Doubtful facts are left to the model. A small one then invents an answer.


@dataclass(frozen=True)
class _Answer:
    note: str = ""
    sources: Sequence[Entry] = ()
    replies: Sequence[str] = ()  # as alternatives of a grammar; none leaves the reply free
    doubtful: Sequence[Entry] = ()


def recollect(text: str, now: Situation) -> Recollection:
    sentences = [each for each in re.split(r"(?<=[.!?])\s+", text) if each][-20:]
    parts = [p for each in sentences for p in re.split(r"(?i),? and (?=wh|how\b)", each[-400:])]
    questions = [part for part in parts if asks(part)][-_MOST_QUESTIONS:]
    answers = [_answer(question, now) for question in questions]
    answers = [answer for answer in answers if answer.note and not _just_read(answer, now)]
    notes = list(dict.fromkeys(answer.note for answer in answers))
    if len(parts) > len(questions) and {UNKNOWN} == set(notes):
        return Recollection()  # The answer may be in this very turn.
    of_past = 0 < len(answers) == len(parts) and not _ADVICE.search(plain(" ".join(parts)))
    share = BUDGET // max(1, len(notes))
    return Recollection(
        [note if len(note) <= share else clipped(note, share, quotes=True) for note in notes],
        [as_call(e) for answer in answers for e in answer.sources if e.kind == "deed"],
        rooted(*answers[0].replies) if of_past and len(parts) == 1 and answers[0].replies else "",
        of_past,
        [entry for answer in answers for entry in answer.doubtful],
    )


def _just_read(answer: _Answer, now: Situation) -> bool:
    """Not a deed that is asked about, which history shows only as a tag."""
    return bool(answer.sources) and all(
        entry.id in now.fresh and not (entry.kind == "deed" and answer.replies)
        for entry in answer.sources
    )


def asks(text: str) -> bool:
    """Whether it holds a question, or a request that is one in all but form."""
    said = plain(text)
    openings = {part.split()[0] for part in re.split(r"[,.!]| and ", said) if part.split()}
    return bool("?" in said or openings & (WH_WORDS | AUXILIARIES) or _ASKING.search(said))


def _answer(question: str, now: Situation) -> _Answer:
    said = " ".join(words_of(question))
    said = re.sub(r"(?: (?:again|please|now|nicol))+$", "", said)
    stated = _of_kind(now.entries, "fact", "remark")
    if _ALL_OF_USER.search(said):
        facts = sorted(_of_kind(stated, "fact"), key=lambda e: (e.about != "name", not e.about))
        return _told(_within(facts, BUDGET)) or _Answer(UNKNOWN)
    dated = _of_day(said, now.entries)
    if _OF_TALK.search(said):
        personal = re.search(r"\bmy (?!\w+ question)|\bi\b.*\bi\b|\b(?:did|have) i\b", said)
        return (
            (_of_user(said, stated) if personal else None)
            or _talk(said, dated)
            or _unknown(said, now)
            or _Answer()
        )
    if _OF_DEEDS.search(said):
        giving = re.sub(r"\b(?:get|got|receive\w*)\b(?=.* from you)", "give", said)
        note, deeds = recall_deeds(giving, _of_kind(dated, "deed"))
        if note:
            # Left free, it says "You gave me the lemon", or "Yes" for another object.
            bound = _OWN_DEED.fullmatch(plain(question))
            return _Answer(note, deeds, [literal("I") + _REST] * bool(bound))
    if changes := _scene(said, _of_kind(dated, "scene")):
        return changes
    asked = set(terms(said)) - LIGHT
    if asked and all(each in now.visible or each in _PRESENT for each in asked):
        return _Answer()
    if re.search(r"\b(?:i|my|our|mine|for me|call me)\b", said):
        return _of_user(said, stated) or _unknown(said, now) or _Answer()
    # "Who is Rex?" and "When is the meeting?" ask about one thing, unlike "What is a nurse?"
    definite = re.search(r"\bthe\b|\s[A-Z]|^[Ww]ho", question)
    if asked and definite and not re.search(r"\byour?\b(?! (?:know|rem|recall|tell))", said):
        return _told(_about_all(asked, stated)) or _Answer()
    return _Answer()


def _of_user(said: str, stated: Sequence[Entry]) -> _Answer | None:
    found = _stated(said, stated)
    corrections = [at for at, entry in enumerate(found) if CORRECTION in entry.cues]
    if not (told := _told(found[max(corrections, default=0) :])):
        return None
    fits = [index(entry.text, entry.cues).fit for entry in told.sources]
    unmet = [each for each in terms(said) if not any(fit(each) for fit in fits)]
    if _NAME in unmet and any(name_in(entry.text) for entry in told.sources):
        unmet.remove(_NAME)
    if any(each == _NAME or is_known(each) for each in unmet):
        return _Answer(f"{told.note} {UNSURE}", told.sources, _replies(said, sure=False))
    return replace(told, replies=_replies(said, sure=not unmet))


def _replies(said: str, sure: bool) -> list[str]:
    """They begin with the user. Only a question that is plainly about the user is held to that."""
    also = r"\bwh(?:o|at) i am(?: called)?$|\bi (?:have )?(?:forg[eo]t|forgotten)\b.*\bmy\b"
    if not _OF_USER.search(said) and not re.search(also, said):
        return []
    # To "Do I like olives?" it would say "Yes, you hate them".
    openings = ["You", *["Yes, you"] * bool(re.match(r"(?:do|can) you\b", said))]
    return [literal(*openings) + _REST, *[_IGNORANT] * (not sure)]


def _stated(said: str, stated: Sequence[Entry]) -> list[Entry]:
    asked, needed = terms(said), _owned(said)
    if _NAME in asked and not set(asked) - LIGHT:
        return _names(stated)
    weighty = needed or [each for each in asked if each not in LIGHT] or asked
    # "My phone number" is not any number.
    weighty = [each for each in weighty if each not in _MEASURES] or weighty
    scores = {}
    for entry in stated:
        fit, other = index(entry.text, entry.cues).fit, subject_of(entry.text)
        if other and not any(fit(each) for each in asked if is_being(each)):
            continue  # "Where do I live?" is not answered by "My sister lives in Rome."
        if any(map(fit, weighty)) and all(map(fit, filter(is_being, needed))):
            score = sum(fit(each) * (0.4 if each in LIGHT else 1.0) for each in asked)
            scores[entry] = score + 0.15 * bool(entry.about) - 0.3 * (entry.kind == "remark")
    best = max(scores.values(), default=0.0)
    near = [entry for entry, score in scores.items() if score >= _NEAR * best]
    chosen = sorted(near, key=scores.__getitem__)[-_MOST:]  # Of equals, the latest.
    return [entry for entry in near if entry in chosen]


def _about_all(asked: Collection[str], stated: Sequence[Entry]) -> list[Entry]:
    """Those with one of the very words, and with something for each of the others."""
    return [
        entry
        for entry in stated
        if (found := index(entry.text, entry.cues)).own & set(asked) and all(map(found.fit, asked))
    ][-_MOST:]


def _names(stated: Sequence[Entry]) -> list[Entry]:
    """The last that is surely the user's name, and what may have replaced it since."""
    found: list[Entry] = []
    for entry in stated:
        others = any(map(is_being, terms(" ".join([entry.text, *entry.cues]))))
        if entry.about == "name":
            found = [entry]
        elif "name" in entry.cues and not others and (not found or name_in(entry.text)):
            found.append(entry)
    return found[:1] + found[1:][-2:]


def _owned(said: str) -> list[str]:
    """The terms for what follows "my". An entry without any of them is about something else."""
    owned = re.search(r"\b(?:my|our) ((?:(?!(?:is|was|in|at|on|for|to|and)\b)\w+ ?){1,3})", said)
    asked = set(terms(said)) - LIGHT  # without the words of a phrase, as in "earn my living"
    found = [each for each in terms(owned[1]) if each in asked] if owned else []
    return found[:1] if found and is_being(found[0]) else found[:2]


def _unknown(said: str, now: Situation) -> _Answer | None:
    asked = terms(said)
    needed = _owned(said) or [each for each in asked if each not in LIGHT] or list(asked)
    elsewhere = (*now.visible, *now.reported, *_PRESENT)
    if not _OF_USER.search(said) or not needed or any(each in elsewhere for each in needed):
        return None
    clear = needed == [_NAME] or any(map(is_known, needed))
    # Words alone cannot rule out a fact whose topic is unknown, or any if the question's is.
    doubtful = [
        entry
        for entry in _of_kind(now.entries, "fact")
        if not entry.about
        and (not clear or (entry.pending and not any(map(is_known, terms(entry.text)))))
    ]
    kin = "#family" in index(needed[0]).related  # The lists have every word for a mother.
    if now.offers and not kin and (shown := _told(_within(doubtful, BUDGET // 2))):
        return _Answer(f"{shown.note} {UNSURE}", shown.sources, doubtful=doubtful)
    # "What does my liver do?" may be a question of common knowledge.
    return _Answer(UNKNOWN, replies=[_IGNORANT] * bool(clear or _PLAIN.search(said)))


def _talk(said: str, entries: Sequence[Entry]) -> _Answer | None:
    talk = _of_kind(entries, "exchange", "summary")
    if asked := set(terms(said)) - _TALKING:
        scores = {entry: len(asked & index(entry.text).own) for entry in talk}
        best = max([(len(asked) + 1) // 2, *scores.values()])
        found = [entry for entry in talk if scores[entry] == best]
        return _told((_of_kind(found, "exchange") or found)[-2:])
    if re.search(r"\b(?:first|beginning|start)\b", said):
        return _told(sorted(talk, key=lambda e: (e.time, e.kind))[:1], "At the very start: ")
    if re.search(r"\b(?:we|our)\b", said) and not re.search(r"\bjust\b", said):
        summaries = _of_kind(talk, "summary")
        return _told(_within((summaries or talk)[::-1], BUDGET)[::-1])
    return None  # "What did you say?" is about the last turn.


def _scene(said: str, changes: Sequence[Entry]) -> _Answer | None:
    kinds = [kind for kind, pattern in _OF_SCENE.items() if re.search(pattern, said)]
    if not re.search(r"\b(?:did|was|were|ha(?:s|ve)|used|earlier|before|\w+ed)\b", said):
        return None
    early = re.search(r"\b(?:first|beginning|start\w*|began|original\w*)\b", said)
    if kinds == ["first"] and not early:
        kinds.append("removed")
    elif kinds[1:]:
        kinds = [kind for kind in kinds if kind != "first"]
    if not kinds and re.search(r"\bwhat (?:has )?(?:changed|happened to)\b", said):
        kinds = ["removed", "added", "moved", "resized"]
    found = [entry for entry in changes if entry.about in kinds]
    asked = set(terms(said)) - set(terms("table first remove add move resize view"))
    found = [entry for entry in found if asked & index(entry.text).own] or found
    if early and kinds == ["first"]:
        return _told(found[-1:])  # that of this conversation
    return _told(found[:1] if early else found[-_MOST:])


def _of_day(said: str, entries: Sequence[Entry]) -> Sequence[Entry]:
    if not (named := re.search(r"\b(?:today|(yesterday))\b", said)):
        return entries
    day = date.today() - timedelta(days=bool(named[1]))
    return [entry for entry in entries if date.fromtimestamp(entry.time) == day]


def _of_kind(entries: Sequence[Entry], *kinds: str) -> list[Entry]:
    return [entry for entry in entries if entry.kind in kinds]


def _within(entries: Sequence[Entry], length: int) -> list[Entry]:
    kept: list[Entry] = []
    for entry in entries:
        length -= len(retold(entry)) + 1
        if length < 0 and kept:
            break
        kept.append(entry)
    return kept


def _told(entries: Sequence[Entry], opening: str = "") -> _Answer | None:
    # The latest is the one that holds, so it must not be the one that is cut off.
    entries = _within(entries[::-1], BUDGET)[::-1]
    return _Answer(opening + " ".join(map(retold, entries)), entries) if entries else None
