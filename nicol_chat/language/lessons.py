"""Tells when the user teaches the name of an object, or has one forgotten.

A name outlasts the conversation, so the doubt goes to ordinary talk. The rules read the words as
they were written, to keep the spelling of "Anna's mug".
"""

import re
from dataclasses import replace

from nicol_chat.judge import Judge
from nicol_chat.language.context import Context
from nicol_chat.language.moods import INTERJECTIONS, REPORTING
from nicol_chat.language.names import named, stems
from nicol_chat.language.wishes import Wish
from nicol_chat.language.words import (
    COLOURS,
    FUNCTION_WORDS,
    GENERIC,
    RELATIVES,
    WH_WORDS,
    plain,
    stem,
    without_opening,
    word_class,
    words_of,
)
from nicol_core.scene import MAX_NAME_LENGTH

SKILLS = frozenset({"learn", "forget"})

_MOST_PARTS = 12  # of a long text, the last ones are read
_MOST_WORDS = 5  # of a name
_PART = re.compile(
    r"((?:[,;:—]|[.!?]+(?!\w)|\s[-–]\s|\b(?:but|and(?= (?:I|it?|th\w+|please)\b))\b)+)"
)
_OPENING = re.compile(
    rf"(?:{INTERJECTIONS.pattern.removesuffix('*')}|(?:and|so|look|see|from now on|let us"
    r"|(?:remember|learn)(?: that)?(?= th\w+ is)|(?P<asks>(?:can|could|will|would) you)"
    r"|i (?:want|would like) you to|you (?:can|may|should)) )*",
    re.I,
)
_CLOSING = re.compile(
    r"(?: (?:please|now|from now on|again|here|too|instead|nicol|for me))+$", re.I
)
_THIS = (
    r"(?P<subject>it|here(?= is)|the (?:\w+ )?(?:one|thing|object) (?:that )?i (?:am|just|have) .+?"
    r"|(?:this|that|these|those)(?P<thing> (?:\w+ )?(?:one|thing|object|item)s?)?"
    r"(?: (?:right |over )?t?here)?)"
)
_IS = r"(?:is|are)(?: actually| really| in fact| just)?"
_NAMING = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{_THIS} {_IS} (?:called|named|known as) (?P<name>.+)",
        rf"(?:(?:i|we) )?(?:call|name) {_THIS} (?P<name>.+)",
        rf"(?:remember|learn|memori[sz]e|save|label) {_THIS} as (?P<name>.+)",
        r"(?P<subject>it)(?P<thing>s) name is (?P<name>.+)",
    )
]
_STATING = re.compile(rf"{_THIS} {_IS} (?P<name>.+)", re.I)
_DENYING = re.compile(rf"{_THIS} {_IS} (?:not|no) (?P<name>.+)", re.I)
_FORGETTING = re.compile(
    r"(?:forget|unlearn)(?: all)?(?: about)? (?P<thing>the name (?:of )?)?(?P<name>.+)", re.I
)
_DETERMINER = re.compile(r"(?:(my|our)|the|an?) (?:own |new |old )?", re.I)
_SUPPOSING = re.compile(r"\b(?:if|unless|suppose|imagine|pretend|say|repeat|translate|guess)\b")
_RETRACTING = re.compile(r"\b(?:kidding|joking|never mind|(?:forget|scratch) (?:it|that))\b")
# A name with one of these is a remark: "a very nice pen", "the best one".
_REMARKING = word_class(
    "very really quite so such too pretty rather nice good great bad lovely beautiful cute cool"
    " fine ugly weird strange odd funny interesting amazing awesome wonderful terrible huge best"
    " worst wrong right correct same other first last next only whole lot bit"
)
_NO_NAME = (FUNCTION_WORDS | RELATIVES | WH_WORDS | _REMARKING | {"them", "him"}) - {"of", "can"}


async def lesson_in(
    text: str, context: Context, unlearned: str, judge: Judge | None
) -> tuple[Wish | None, str]:
    """The first one, and the rest of the text. `unlearned` is a name that has just failed."""
    pieces = _PART.split(_spelled_out(text))
    parts, stops = pieces[::2], [*pieces[1::2], "."]
    denied, before = -1, ""  # the part that says what the thing is not; the sentence so far
    for index in range(max(0, len(parts) - _MOST_PARTS), len(parts)):
        part = " ".join(parts[index].split())
        opening = _OPENING.match(part)
        core = _CLOSING.sub("", part[opening.end() :] if opening else part)
        end = next(stop for stop in stops[index:] if re.search(r"[.!?]", stop))
        asks = "?" in end and not (opening and opening["asks"])
        quoted = _SUPPOSING.search(before) or REPORTING.search(before)
        lesson = None
        if denial := _DENYING.fullmatch(core):
            denied = index if named(words_of(denial["name"])[1:], list(context.labels)) else -1
        elif unlearned and context.pointed and re.fullmatch(rf"(?:i mean )?{_THIS}", core, re.I):
            lesson = Wish("", skill="learn", firm=True, name=unlearned)
        elif not asks and not quoted:
            corrects = denied >= 0 or bool(context.recent and re.match(r"no\b", plain(text)))
            lesson = await _forgetting(core, context, judge)
            lesson = lesson or await _teaching(core, denied >= 0, corrects, context, judge)
        if lesson and not _RETRACTING.search(plain(" ".join(parts[index + 1 :]))):
            kept = (i for i in range(len(parts)) if i not in (index, denied))
            # Where nobody can judge the name, the model has the last word.
            firm = bool(judge and await judge.available())
            return replace(lesson, firm=firm), " ".join(parts[i] + stops[i] for i in kept)
        before = "" if re.search(r"[.!?]", stops[index]) else f"{before} {plain(part)}"
    return None, text


async def _teaching(
    core: str, denied: bool, corrects: bool, context: Context, judge: Judge | None
) -> Wish | None:
    naming = next(filter(None, (pattern.fullmatch(core) for pattern in _NAMING)), None)
    match = naming or _STATING.fullmatch(core)
    if not match or not (name := _name(match["name"])):
        return None
    determiner, words = _DETERMINER.match(match["name"]), words_of(name)
    shown = bool(context.pointed)
    if match["subject"].lower() in ("it", "here") and not (naming or corrects or shown):
        return None  # "It's a box of tricks"
    lesson = Wish("", skill="learn", name=name)
    # Only to one object in particular is it news that the table holds a lemon.
    objects = list(context.pointed or ([] if denied else context.labels))
    own = bool(naming or (determiner and determiner[1]))
    bare = [word for word in words[:-1] if word not in COLOURS | {"favourite", "favorite"}]
    if any(
        not own or set(stems(" ".join(bare))) <= set(stems(t.full_name))
        for t in named(words, objects) or ()
    ):
        return None
    if naming and (match["thing"] or shown):
        return lesson
    if naming and _is_proper(name):
        return lesson if match["subject"].lower() != "it" or context.recent or context.new else None
    plural = match["subject"].lower().startswith(("these", "those")) and name.endswith("s")
    if not (determiner or naming or plural):
        return None  # "This is Anna", "That is tiny"
    if words[-1] in COLOURS - {"orange"}:
        return None
    if words[1:] and _is_proper(name.split()[-1]) and name.split()[0].islower():
        return None  # "my friend Anna"
    if judge and not await judge.could_be_handed(name):
        return None
    meant = context.pointed or context.new or context.recent
    if (
        judge
        and not (own or corrects)
        and len(meant) == 1
        and await judge.is_a(meant[0].name, name)
    ):
        return None  # Of a lemon, "that's a fruit" is true already.
    return lesson


async def _forgetting(core: str, context: Context, judge: Judge | None) -> Wish | None:
    match = _FORGETTING.fullmatch(core)
    if not match or not (name := _name(match["name"])):
        return None
    things = named(words_of(name), list(context.labels)) or []
    if len(names := {thing.name for thing in things}) == 1 and not match["thing"]:
        name = min(names) if stems(min(names))[-len(stems(name)) :] == stems(name) else name
    sure = things or match["thing"] or _is_proper(name)
    if sure or (
        _DETERMINER.match(match["name"]) and (not judge or await judge.could_be_handed(name))
    ):
        return Wish("", skill="forget", name=name)
    return None


def _name(phrase: str) -> str:
    """The phrase without its determiner, or nothing if it is more than a name."""
    name = without_opening(_DETERMINER, phrase).strip(" '‘")
    words = words_of(name)
    if not re.fullmatch(r"[^\W_][\w' &.-]*", name) or len(name) > MAX_NAME_LENGTH:
        return ""
    if not 0 < len(words) <= _MOST_WORDS or _NO_NAME & set(words):
        return ""
    vague = stem(words[-1]) in GENERIC or words[-1] in ("favourite", "favorite", "mine", "yours")
    return "" if vague else name


def _is_proper(name: str) -> bool:
    return name[0].isupper() and not name.isupper()


def _spelled_out(text: str) -> str:
    text = re.sub(r'["“”]', "", text.replace("’", "'"))
    text = re.sub(r"\b(that|it|here|one|thing)'s\b|\b(that)s\b", r"\1\2 is", text, flags=re.I)
    for short, long in (("n't", " not"), ("'re", " are"), ("'m", " am"), ("'d", " would")):
        text = re.sub(rf"{short}\b", long, text, flags=re.I)
    return re.sub(r"\blet'?s\b", "let us", text, flags=re.I)
