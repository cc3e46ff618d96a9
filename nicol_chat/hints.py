"""What code works out for a question, and hands the model as sentences."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from nicol_chat.language.colours import SAME, adjectives, likeness, likest
from nicol_chat.language.context import Context
from nicol_chat.language.moods import Mood
from nicol_chat.language.names import mentioned, spoken
from nicol_chat.language.referents import resolve
from nicol_chat.language.request import Request
from nicol_chat.language.words import (
    PRONOUNS,
    capitalised,
    listed,
    plain,
    plural,
    turned_round,
    with_article,
    words_of,
)
from nicol_chat.memory.recall import asks
from nicol_chat.memory.terms import terms
from nicol_chat.spatial.places import mentions_place, split_place, stated_viewpoint, viewpoint_of
from nicol_chat.spatial.table import table_graph
from nicol_chat.spatial.text import describe
from nicol_core.scene import TableObject

_GRAPH_BUDGET = 400  # characters; each hundred delay the default model by about a second
_OF_OBJECTS = re.compile(r"\b(?:table|object|thing|item|one|everything|they)s?\b")
_ON_TABLE = re.compile(rf"{_OF_OBJECTS.pattern}|\b(?:see|t?here|left|remain|wh(?:ich|at|ere) is)\b")
_WHICH_IS = re.compile(r"\b(?:which|what) (?:(?:of \w+|\w+) )??(?:is|lies|do you see) (.+)")
_CHANGE = re.compile(
    r"\b(?:missing|gone|remov|took|taken|vanish|disappear|hid|chang|differen|new|add|notice)"
)
_MOST_LISTED = 12
_WHAT_IS_THERE = re.compile(
    r"what (?:\w+ ){1,5}(?:on (?:the|this|your) table|in front of you|you see$)"
)
_EVERYTHING = re.compile(
    r"(?:(?:please|so|now|hi|hello|nicol|(?:can|could) you|tell me) (?:[,!] )?)*"
    r"(?:wh(?:at|ich) (?:(?:objects|things|items) )?"
    r"(?:(?:is|are|lies|lie)(?: there| lying)?(?= on| in front)"
    r"|(?:do|can) you see|you (?:can )?see)"
    r"|(?:list|name) (?:everything|(?:all )?(?:the )?(?:objects|things|items))(?: you see)?)"
    r"(?: on (?:the|this|your) table| in front of you)?(?: ,? ?please)?(?: [.?!])*"
)
_LOOKS = re.compile(r"\b(?:colou?r\w*|describe|looks? like|(?:un)?ripe)\b")


def contents(objects: Sequence[TableObject]) -> str:
    if len(objects) > _MOST_LISTED:
        return f"The table holds {len(objects)} objects."
    return f"The table holds {listed([with_article(t.full_name) for t in objects]) or 'nothing'}."


def asks_for_everything(text: str) -> bool:
    """ "What is on the table?", but not "What fruit is on the table?"."""
    return bool(_EVERYTHING.fullmatch(plain(text)))


def inventory(names: Sequence[str]) -> str:
    """Such as "a lemon and 2 cups"; empty if that would be too long to say."""
    counts = Counter(names)
    told = [with_article(name) if n == 1 else f"{n} {plural(name)}" for name, n in counts.items()]
    return listed(told) if len(told) <= _MOST_LISTED else ""


def of_itself(text: str, identity: str) -> list[str]:
    """The sentences of `identity` that a question is about. A long talk buries them."""
    words = set(words_of(text))
    if not asks(text) or not words & {"you", "your"} or words & (PRONOUNS | {"me"}):
        return []
    asked = set(terms(text))
    sentences = re.split(r"(?<=[.!?])\s+", identity.strip())
    return [each for each in sentences if 2 * len(asked & set(terms(each))) > len(asked)][:2]


def pointing(context: Context) -> str:
    names = listed(spoken(context.pointed or ()), "or")
    return f"The user points at {names or 'an empty place on the table'}."


async def hints(text: str, request: Request, context: Context) -> list[str]:
    said, objects = plain(text), list(context.labels)
    # The model may be bound by no grammar, and then needs to be told.
    notes = [
        f"Meant: {listed([context.labels[thing] for thing in wish.meaning.objects])}."
        for wish in request.wishes
        if wish.meaning.settled
        and set(mentioned(wish.phrase, objects)) != set(wish.meaning.objects)
    ]
    notes += [
        f"Asked for: <{wish.skill}({wish.name})>"
        for wish in request.wishes
        if wish.name and wish.firm
    ]
    notes += _colours(said, request, context)
    if _CHANGE.search(said) and not request.wishes:  # The news before the question is overlooked.
        for things, change in ((context.removed, "Gone from"), (context.new, "New on")):
            if 0 < len(things) <= _MOST_LISTED:
                notes.append(f"{change} the table: {listed(spoken(things))}.")
    if not objects or not (request.mentioned or _ON_TABLE.search(said)):
        return notes
    for clause in request.clauses:
        if clause.mood is Mood.QUESTION and mentions_place(clause.text):
            return notes + await _where(clause.text, said, request, context)
        if (
            clause.mood is Mood.QUESTION
            and _WHAT_IS_THERE.match(clause.text)
            and not request.wishes
        ):
            return notes + [contents(objects)] * (len(objects) <= _MOST_LISTED)
    return notes


def _colours(said: str, request: Request, context: Context) -> list[str]:
    """Told them all the time, the model would speak of "the yellow lemon"."""
    colours, objects = adjectives(words_of(said)), list(context.labels)
    if not (colours or _LOOKS.search(said)):
        return []
    things = [thing for wish in request.wishes for thing in wish.meaning.objects]
    if things and not any(clause.mood is Mood.QUESTION for clause in request.clauses):
        things = [thing for thing in things if colours and likeness(colours, thing) != SAME]
    else:
        meant = context.recent if re.search(r"\b(?:its?|that|this|they|their)\b", said) else ()
        nouns = " ".join(word for word in said.split() if word not in colours)  # "the blue pear"
        things = mentioned(nouns, objects) or [*(request.shown or things or meant)]
        if not things and (
            _OF_OBJECTS.search(said) or re.search(r"\b(?:see|which|any\w*|something)\b", said)
        ):
            # Asked which is green and told all, a small model names another.
            things = [t for t in objects if any(t in likest([c], objects) for c in colours)]
            things = objects if not things or "not" in said.split() else things
    seen = [t for t in things if t.colour and t in context.labels][:_MOST_LISTED]
    told = [f"the {context.labels[thing]} is {thing.colour}" for thing in seen]
    return [f"{capitalised(listed(told))}."] * bool(told)


async def _where(question: str, said: str, request: Request, context: Context) -> list[str]:
    if asked := _WHICH_IS.search(question):
        phrase = f"the one {asked[1].removeprefix('the ')}"
        meaning = await resolve(phrase, replace(context, viewpoint=stated_viewpoint(said)))
        if split_place(phrase)[1] and meaning.objects:
            where = turned_round(asked[1])
            names = listed(spoken(meaning.objects))
            return [f"{capitalised(names)} {'are' if meaning.objects[1:] else 'is'} {where}."]
    focus = request.mentioned or (context.recent if re.search(r"\bit\b", question) else ())
    if not focus and not _OF_OBJECTS.search(question):
        return []  # "Where is Hamburg?"
    graph = table_graph(context.labels, viewpoint_of(said))
    pointed = context.pointed[0].id if context.pointed and not context.pointed[1:] else None
    return [describe(graph, _GRAPH_BUDGET, [thing.id for thing in focus], pointed)]
