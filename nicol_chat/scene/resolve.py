"""Turns a selector into the objects that it means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nicol_chat.scene.geometry import Arrangement
from nicol_chat.scene.graph import Viewpoint
from nicol_chat.scene.nameless import is_doubtful, is_nameless, stranger
from nicol_chat.scene.names import ANYTHING, choice, named, resembling
from nicol_chat.scene.selector import Relation, Selector, parse_selector, without_article
from nicol_chat.scene.view import is_fixed, is_place
from nicol_core.scene import TableObject, plain_name
from nicol_core.skills import SkillError

_REACHED = 2.0  # m from a place
_NOT_GEOMETRIC = (
    Relation.POINTED_AT,
    Relation.SAME,
    Relation.OTHER,
    Relation.ALL,
    Relation.ANYWHERE,
)


class AbsentError(SkillError):
    """Nothing answers to the selector."""


class AmbiguousError(SkillError):
    """The message is the question to ask."""

    def __init__(self, candidates: Sequence[TableObject], among: Sequence[TableObject]) -> None:
        super().__init__(f"Do you mean {choice(candidates, among)}?")


@dataclass(frozen=True)
class Referents:
    """Everything that a selector can refer to, at one moment."""

    labels: Mapping[TableObject, str]
    user: Viewpoint
    robot: Viewpoint
    where: str  # as in "I see no pear WHERE"
    pointed: Sequence[TableObject] | None = None  # empty for a bare place
    handled: Sequence[str | int] = ()  # the ids of what was last acted on

    def resolve(self, text: str, trusting: bool = False) -> list[TableObject]:
        """One object, or with `[all]` several. Raises AbsentError or AmbiguousError.

        A name that only resembles an object's is asked about, unless `trusting`.
        """
        if exact := self._exact(text):
            return exact
        selector = parse_selector(text) or Selector("")
        found = self.matches(text)
        if not found and not selector.filters:
            found = resembling(selector.name, list(self.labels))
            if found and not trusting:
                raise AmbiguousError(found, list(self.labels))
        if not found:
            raise AbsentError(self.absence(text))
        if selector.has(Relation.ALL):
            return found
        found = [thing for thing in found if thing in (self.pointed or ())] or found
        found = [thing for thing in found if self._is_place_ahead(thing)] or found
        found = [thing for thing in found if not is_doubtful(thing)] or found
        if len(found) > 1:
            raise AmbiguousError(found, list(self.labels))
        return found

    def absence(self, text: str) -> str:
        """What the robot says of a selector that nothing fits."""
        selector, strange = (
            parse_selector(text) or Selector(""),
            list(filter(is_nameless, self.labels)),
        )
        lacking = f"I see {self._nothing(selector)} {self.where}"
        if not strange or self._named(selector.name):
            return f"{lacking}."
        others = (
            f"are {len(strange)} things that I don't know"
            if strange[1:]
            else f"is {stranger(strange[0])}"
        )
        return f"{lacking}, but there {others}."

    def matches(self, text: str) -> list[TableObject]:
        """All that fit, however many they are."""
        if exact := self._exact(text):
            return exact
        # A name may itself read like a filter, as "ship on top of waves" does.
        if whole := self._named(without_article(plain_name(text))):
            return whole
        if not (selector := parse_selector(text)):
            return []
        found = self._named(selector.name)
        if selector.has(Relation.POINTED_AT) and self.pointed is not None:
            found = [thing for thing in found if thing in self.pointed]
        if selector.has(Relation.SAME):
            same = [thing for thing in found if thing.id in self.handled]
            found = same or ([] if selector.name in ANYTHING else found)
        if selector.has(Relation.OTHER):
            found = [thing for thing in found if thing.id not in self.handled]
        places = [each for each in selector.filters if each.relation not in _NOT_GEOMETRIC]
        if not (found and places):
            return found
        layout = Arrangement(list(self.labels), self.user, self.robot, self._anchors)
        return layout.best(found, places)

    def _is_place_ahead(self, thing: TableObject) -> bool:
        """Whether a place lies ahead, as the end of this corridor does among several ends."""
        ahead, left, _ = self.user.sees(thing.position)
        return is_place(thing) and ahead > _REACHED and abs(left) < ahead / 2

    def _exact(self, text: str) -> list[TableObject]:
        """The objects named by an id, or by the numbered label of a namesake."""
        name = plain_name(text)
        return [
            thing
            for thing, label in self.labels.items()
            if name != plain_name(thing.name)
            if name == plain_name(str(thing.id))
            or name == plain_name(label) != plain_name(thing.full_name)
        ][:1]

    def _named(self, name: str) -> list[TableObject]:
        if "[" in name:
            return []
        found = named(name, list(self.labels))
        if name.rpartition(" ")[2].removesuffix("s") in ANYTHING:  # No wall or corner is meant.
            loose = [each for each in found if not is_fixed(each)]
            return loose or found
        return found

    def _anchors(self, name: str) -> list[TableObject]:
        return self._exact(name) or self._named(name) or resembling(name, list(self.labels))

    def _nothing(self, selector: Selector) -> str:
        name = selector.name
        if not name or name.rpartition(" ")[2] in ANYTHING or len(name.split()) > 4:
            return "nothing like that"
        return f"no such {name}" if self._named(name) else f"no {name}"
