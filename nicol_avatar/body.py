"""The avatar as the conversation's robot, without ROS."""

from collections.abc import Callable, Sequence

from nicol_avatar.avatar import Avatar
from nicol_avatar.layout import Scene
from nicol_avatar.skills import SKILLS
from nicol_avatar.world import AvatarWorld
from nicol_core.scene import TableObject
from nicol_core.skills import Call, Skill
from nicol_core.view import AvatarView


class AvatarBody:
    """It is silent. If `instant`, its actions take no time."""

    def __init__(self, scene: Scene, instant: bool = True) -> None:
        self.skills: Sequence[Skill] = SKILLS
        self._instant = instant
        self.enter(scene)

    def enter(self, scene: Scene) -> None:
        self.world = AvatarWorld(scene)
        self._avatar = Avatar(self.world, self._instant)
        self._view: AvatarView | None = None
        self.world.on_change = self._forget_view

    @property
    def view(self) -> AvatarView:
        self._view = self._view or self.world.view()
        return self._view

    @property
    def objects(self) -> Sequence[TableObject]:
        return self.view.objects

    def prepare(self, sentence: str) -> None:
        pass

    async def say(self, sentence: str, on_played: Callable[[str], None]) -> None:
        pass

    async def think(self, thought: str) -> None:
        pass

    async def look_again(self, clear_view: bool) -> None:
        pass

    async def act(self, call: Call) -> str | None:
        skill = next(each for each in self.skills if each.name == call.name)
        assert skill.function
        try:
            return await skill.function(self._avatar, *skill.values(call.arguments))
        finally:
            self._forget_view()

    def _forget_view(self) -> None:
        self._view = None
