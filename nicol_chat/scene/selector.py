"""A selector says which objects are meant: `green block [second nearest to you] [next to bowl]`.

This is the syntax of a tag's argument, with a closed set of filters. A model translates what
people say into it. As in the user's own words, "me" may stand for the user and "you" for the robot.
"""

import enum
import re
from dataclasses import dataclass

from nicol_core.scene import plain_name

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
USER, ROBOT = "user", "robot"


class Relation(enum.Enum):
    """The value is how a filter is written."""

    USERS_LEFT = "on user's left"
    USERS_RIGHT = "on user's right"
    ROBOTS_LEFT = "on robot's left"
    ROBOTS_RIGHT = "on robot's right"
    NEAREST = "nearest to"
    FARTHEST = "farthest from"
    NEXT_TO = "next to"
    LEFT_OF = "left of"
    RIGHT_OF = "right of"
    IN_FRONT_OF = "in front of"
    BEHIND = "behind"
    BETWEEN = "between"
    ON = "on top of"
    INSIDE = "inside"
    HELD = "in hand"
    MIDDLE = "in the middle"
    ALONE = "alone"
    BIGGEST = "biggest"
    SMALLEST = "smallest"
    POINTED_AT = "pointed at"
    SAME = "same"
    OTHER = "other"
    ALL = "all"
    ANYWHERE = "on table"


SIDES = (Relation.USERS_LEFT, Relation.USERS_RIGHT, Relation.ROBOTS_LEFT, Relation.ROBOTS_RIGHT)
DISTANCES = (Relation.NEAREST, Relation.FARTHEST)
DIRECTIONS = (Relation.LEFT_OF, Relation.RIGHT_OF, Relation.IN_FRONT_OF, Relation.BEHIND)
ANCHORED = (
    *DISTANCES,
    *DIRECTIONS,
    Relation.NEXT_TO,
    Relation.ON,
    Relation.INSIDE,
    Relation.BETWEEN,
)

SPELLINGS = {
    **{relation.value: relation for relation in Relation},
    **{side.value.replace("on ", "from "): side for side in SIDES},  # after an ordinal
    "on the table": Relation.ANYWHERE,
    "nearer to": Relation.NEAREST,
    "closest to": Relation.NEAREST,
    "closer to": Relation.NEAREST,
    "further from": Relation.FARTHEST,
    "furthest from": Relation.FARTHEST,
}
# These are understood too, but the grammar does not offer them: "in" would begin any place at all.
_UNDERSTOOD = {**SPELLINGS, f"in {ROBOT}'s hand": Relation.HELD, "in": Relation.INSIDE}
_FILTER = re.compile(
    rf"(?:(?P<ordinal>{'|'.join(ORDINALS)}) )?"
    rf"\b(?P<relation>{'|'.join(_UNDERSTOOD)})\b ?(?P<rest>.*)"
)
_PRONOUNS = {"me": USER, "my": f"{USER}'s", "you": ROBOT, "your": f"{ROBOT}'s"}
_ARTICLE = re.compile(r"^(?:the|an?) ")


@dataclass(frozen=True)
class Filter:
    relation: Relation
    anchors: tuple[str, ...] = ()  # names, USER or ROBOT
    rank: int = 0  # 1 for "second"


@dataclass(frozen=True)
class Selector:
    name: str
    filters: tuple[Filter, ...] = ()

    def has(self, relation: Relation) -> bool:
        return any(each.relation is relation for each in self.filters)


def parse_selector(text: str) -> Selector | None:
    """Parse a selector, or return None if a filter is not one of ours.

    A single filter needs no brackets.
    """
    name, *written = (part.strip(" ]") for part in plain_name(text).split("["))
    name = without_article(name)
    written = [_impersonal(each) for each in written]
    bare = None if written else _FILTER.search(_impersonal(name), 1)
    if bare and _filter(bare[0]):
        name, written = bare.string[: bare.start()].strip(), [bare[0]]
    filters = [found for each in written if (found := _filter(each))]
    return Selector(name, tuple(dict.fromkeys(filters))) if len(filters) == len(written) else None


def kind_of_all(text: str) -> str:
    """The name in a selector such as `fruit [all]`, and nothing for any other."""
    name, _, rest = text.partition(" [")
    return name if rest == f"{Relation.ALL.value}]" else ""


def without_article(name: str) -> str:
    return _ARTICLE.sub("", name)


def _impersonal(text: str) -> str:
    return " ".join(_PRONOUNS.get(word, word) for word in text.split())


def _filter(text: str) -> Filter | None:
    if not (match := _FILTER.fullmatch(text)):
        return None
    relation, rest = _UNDERSTOOD[match["relation"]], match["rest"]
    if bool(rest) != (relation in ANCHORED):
        return None
    anchors = rest.split(" and ") if relation is Relation.BETWEEN else [rest] if rest else []
    rank = ORDINALS.index(match["ordinal"] or ORDINALS[0])
    return Filter(relation, tuple(map(without_article, anchors)), rank)
