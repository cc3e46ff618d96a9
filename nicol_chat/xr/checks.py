"""Keeps the avatar's replies true to its scene."""

from collections.abc import Sequence

from nicol_chat.discourse import Discourse
from nicol_chat.grounding import ground
from nicol_chat.judge import Judge
from nicol_chat.language.amounts import with_digits
from nicol_chat.language.context import Meaning
from nicol_chat.reply import Tag
from nicol_chat.robot import Robot
from nicol_chat.xr.claims import unfounded
from nicol_chat.xr.names import AbsentError, Names
from nicol_chat.xr.step import UnclearError, UnreadError, action
from nicol_core.scene import plain_name
from nicol_core.skills import Call, SkillError

LOOK = "GetEnvironment"


class SceneChecks:
    def __init__(self, robot: Robot, discourse: Discourse, judge: Judge | None) -> None:
        """Without a judge, it checks tags but not words."""
        self.names = Names(discourse.sights, judge)
        self.done: list[Call] = []
        self.outdated = False  # A look has ended the reply.
        self.trusts = judge is None  # the words of this reply
        self.recalls = False  # They may tell of earlier turns.
        self.finished = True  # as far as is known
        self._robot, self._discourse, self._sights = robot, discourse, discourse.sights

    async def ground(self, tag: Tag) -> list[Call]:
        return await ground(tag, self._robot.skills, self._resolve)

    def tried(self, call: Call, ok: bool) -> str:
        self._sights.look(self._robot.view)
        self.outdated = ok and call.name == LOOK
        if ok:
            self.done.append(call)
            self._sights.done.append(call)
            if call.objects and call.name != "PlaceObject":
                self._sights.recent = call.objects[0]
        return action(call.name, *call.arguments).tag

    def doubts(self, sentence: str) -> bool:
        if self.trusts:
            return False
        calls = [*self._discourse.remembered, *self._sights.done] if self.recalls else self.done
        calls = [call for call in calls if call.name not in (LOOK, "Raycast")]
        return unfounded(sentence, calls, self.finished, self.names)

    def end(self, said: Sequence[str]) -> None:
        self._sights.look(self._robot.view)

    async def _resolve(self, name: str) -> Meaning:
        """By its id, or by words that fit one thing exactly. What the model makes up is absent."""
        for thing in self._sights.known.values():
            if plain_name(str(thing.id)) == name:
                return Meaning((thing,))
        said = with_digits(name)
        mention = next(iter(self.names.mentions(said)), None)
        if not mention or mention.unknown or mention.phrase != said:
            places = [t for t in self._sights.known.values() if plain_name(t.name) == name]
            if len(places) != 1:
                raise AbsentError(name)
            return Meaning(tuple(places))
        try:
            return Meaning((await self.names.one(mention),))
        except (UnclearError, UnreadError) as error:
            raise SkillError(str(error)) from None
