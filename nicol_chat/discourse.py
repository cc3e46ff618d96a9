"""What earlier turns leave for words such as "it", "the other one" or "yes" to refer to."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from nicol_chat.language.conditions import Waiting
from nicol_chat.language.context import Context
from nicol_chat.language.names import Labels
from nicol_chat.language.wishes import Exchange
from nicol_chat.pointing import Pointing
from nicol_chat.search import Search
from nicol_chat.xr.sights import Sights
from nicol_chat.xr.step import Unfinished
from nicol_core.scene import TableObject
from nicol_core.skills import Call

_MOST_REMEMBERED = 200  # calls, and names of objects


class Discourse:
    """Objects are remembered by id, since they move between turns."""

    def __init__(self) -> None:
        self.labels = Labels()
        self.last = Exchange()
        self.waiting: Waiting | None = None  # for the answer to a question
        self.unfinished: Unfinished | None = None  # likewise, the avatar's
        self.sights = Sights()
        self.remembered: Sequence[Call] = ()  # deeds that memory has recalled for this turn
        self.search: Search | None = None
        self.recent: Sequence[TableObject] = ()
        self.pointing: Pointing | None = None  # the one that goes with this turn's words
        self.done: deque[Call] = deque(maxlen=_MOST_REMEMBERED)
        self.known: Sequence[TableObject] | None = None  # the table after the last turn
        self._seen: dict[str, None] = {}

    def context(self, objects: Sequence[TableObject]) -> Context:
        labels, names = self.labels(objects), {thing.name for thing in objects}
        self._seen = dict.fromkeys([*self._seen, *names][-_MOST_REMEMBERED:])
        offered = self.last.waiting[0].meaning.objects if self.last.waiting else ()
        return Context(
            labels,
            # One that has gone stays, so that "it" is then absent and not ambiguous.
            recent=[(current([thing], objects) or [thing])[0] for thing in self.recent],
            pointed=self.pointing.objects(labels) if self.pointing else None,
            offered=current(offered, objects),
            done=[
                (call.name, thing) for call in self.done for thing in current(call.objects, objects)
            ],
            new=[] if self.known is None else _lacking(self.known, objects),
            removed=_lacking(objects, self.known or ()),
            gone=frozenset(self._seen) - names,
        )

    def exchange(self, objects: Sequence[TableObject]) -> Exchange:
        """The last turn's, with the objects as they are now."""
        waiting = tuple(
            replace(
                wish, meaning=replace(wish.meaning, objects=current(wish.meaning.objects, objects))
            )
            for wish in self.last.waiting
        )
        return replace(self.last, waiting=waiting, proposed=current(self.last.proposed, objects))


def current(
    things: Sequence[TableObject], objects: Sequence[TableObject]
) -> tuple[TableObject, ...]:
    by_id = {thing.id: thing for thing in objects}
    return tuple(by_id[thing.id] for thing in things if thing.id in by_id)


def _lacking(table: Sequence[TableObject], things: Sequence[TableObject]) -> list[TableObject]:
    ids = {thing.id for thing in table}
    return [thing for thing in things if thing.id not in ids]
