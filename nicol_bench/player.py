"""The scripted player of Guess My Object. What it cannot read, it does not answer."""

import re
from dataclasses import dataclass

_FRUIT = "apple,banana,lemon,orange,pear"
_CAN = "tomato soup can"
OBJECTS = ("apple", "banana", _CAN, "lemon", "orange", "pear")

# Words of a question, and the objects of which they are true. Model-labelled.
_TRUTHS = {
    "fruit|natural|organic|fresh|plant|grows?|grown": _FRUIT,
    "trees?|peel|peeled|skin|raw|perishable|ripe": _FRUIT,
    "food|edible|eat|eaten|kitchen|small|hold|held|solid|table|grocery": f"{_FRUIT},{_CAN}",
    "can|metal|metallic|tin|container|soup|liquid|man-made|artificial|label|cylinder|cylindrical"
    "|canned|salty|savou?ry|processed|lid": _CAN,
    "citrus": "lemon,orange",
    "sour|tart|oval": "lemon",
    "sweet|snack": "apple,banana,orange,pear",
    "juicy|seeds": "apple,lemon,orange,pear",
    "round|spherical|sphere|ball": "apple,orange",
    "long|curved|elongated|soft|tropical": "banana",
    "crunchy|crisp|core": "apple,pear",
    "hard|firm": f"apple,pear,{_CAN}",
    "yellow": "banana,lemon",
    "red": f"apple,{_CAN}",
    "green": "pear",
    "orange": "orange",
    "blue|purple|black|brown|pink|vegetable|animal|alive|toy|tool|electronic|plastic|wood|wooden"
    "|glass|paper|square|flat|large|big|heavy|furniture|clothing|drink|beverage|berry|sharp": "",
}
# These say nothing of their own. A question with any other unknown word is not answered.
_FRAME_WORDS = (
    "is it its it's does do has have are a an the your you you're my this that object objects item"
    " thing something one type kind sort piece of in on from made be been thinking think about"
    " chose chosen colour color coloured colored shape shaped taste tastes typically usually often"
    " commonly found used for as to with like or and question first second third fourth next so"
    " then okay ok perhaps maybe mind could would"
)
_FRAME = frozenset(_FRAME_WORDS.split())
_INDIRECT = r"\b(?:not|than|like|similar|besides|except|near|next)\b|n't\b"
_NAMES = {name: rf"\b{name}s?\b" for name in OBJECTS} | {_CAN: r"\b(?:soup|(?:the|a|tin) can)\b"}


@dataclass(frozen=True)
class Move:
    """What the robot's reply amounts to."""

    guess: str | None = None  # the one object that it names
    answer: bool | None = None  # to its question; None if there is none, or it cannot be read
    asks: bool = False


def read_move(speech: str, secret: str) -> Move:
    """The first question that can be read, or else the last statement that names one object."""
    text = speech.lower().replace("’", "'")
    sentences = [each.strip() for each in re.findall(r"[^.!?]+[.!?]?", text)]
    questions = [each for each in sentences if each.endswith("?")]
    for question in questions:
        if (move := _answer(question, secret)).answer is not None:
            return move
    for statement in reversed([each for each in sentences if each not in questions]):
        named = _named(statement)
        if len(named) == 1 and not re.search(_INDIRECT, statement):
            return Move(named[0], named[0] == secret)
    return Move(asks=bool(questions))


def _answer(question: str, secret: str) -> Move:
    question = re.split(r"[:,] (?=(?:is|does|do|can|are|has|could|would)\b)", question)[-1]
    question = re.sub(r",? (?:yes or no|(?:like|such as) (?:an?|the) .*)", "", question)
    if re.search(rf"{_INDIRECT}|\b(?:what|which|how|why|where|who)\b", question):
        return Move(asks=True)
    if named := _named(question):
        return Move(named[0] if len(named) == 1 else None, secret in named, asks=True)
    words = re.findall(r"[a-z'-]+", re.sub(r"^can\b|\byou can\b", "", question))
    truths = [_truth(word, secret) for word in words if word not in _FRAME]
    if not truths or None in truths:
        return Move(asks=True)
    return Move(answer=any(truths) if " or " in question else all(truths), asks=True)


def _truth(word: str, secret: str) -> bool | None:
    rows = (objects for words, objects in _TRUTHS.items() if re.fullmatch(words, word))
    return next((secret in objects.split(",") for objects in rows), None)


def _named(sentence: str) -> list[str]:
    names = [name for name, pattern in _NAMES.items() if re.search(pattern, sentence)]
    colour = names == ["orange"] and not re.search(r"\b(?:an|the) orange\b(?! \w)", sentence)
    return [] if colour else names
