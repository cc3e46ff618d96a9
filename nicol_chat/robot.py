"""The robot, as the conversation sees it."""

from collections.abc import Callable, Sequence
from typing import Protocol

from nicol_core.scene import TableObject
from nicol_core.skills import Call, Skill
from nicol_core.view import AvatarView


class Robot(Protocol):
    """Each coroutine lasts as long as its step, and cancelling it ends the step."""

    @property
    def skills(self) -> Sequence[Skill]: ...

    @property
    def objects(self) -> Sequence[TableObject]: ...

    @property
    def view(self) -> AvatarView | None:
        """The avatar's, whose objects are those above. A robot at a table has none."""

    def prepare(self, sentence: str) -> None:
        """Announces a sentence that `say` will probably be given."""

    async def say(self, sentence: str, on_played: Callable[[str], None]) -> None:
        """`on_played` may be told the words that have been played so far."""

    async def think(self, thought: str) -> None: ...

    async def look_again(self, clear_view: bool) -> None:
        """Brings `objects` up to date. With `clear_view`, a stopped arm goes back to rest first."""

    async def act(self, call: Call) -> str | None:
        """Returns what the skill has observed, if anything. Raises SkillError if it failed."""
