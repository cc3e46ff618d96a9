"""The part of the `chat_manager` node that sends each step to another node, as an action goal."""

import asyncio
import contextlib
import json
from collections.abc import Callable, Sequence

from geometry_msgs.msg import Point
from nicol_interfaces import msg
from nicol_interfaces.action import Step
from std_msgs.msg import String

from nicol_chat.scene.nameless import described
from nicol_chat.scene.names import argument_labels, mentioned, renamed_by
from nicol_chat.trace import current_trace
from nicol_chat.turns.activity import ActivityTracker
from nicol_core.ros import messages
from nicol_core.ros.actions import ActionCaller
from nicol_core.ros.runtime import LATCHED, LATCHED_BY_MANY, STREAM, RosNode
from nicol_core.ros.skills import read_skill, write_call
from nicol_core.scene import TableObject
from nicol_core.skills import Call, HaltError, Remark, Skill, SkillError
from nicol_core.view import AvatarView

_VIEW_LAG = 2.0  # s by which the avatar's view may follow the result of its goal
_NEW_LOOK = 5.0  # s


class RemoteRobot:
    def __init__(self, node: RosNode, activity: ActivityTracker) -> None:
        self.objects: Sequence[TableObject] = ()
        self.view: AvatarView | None = None
        self.on_change: Callable[[], None] = lambda: None
        self._node, self._activity = node, activity
        self._offers: dict[str, list[Skill]] = {}  # by action
        self._actions: dict[str, ActionCaller] = {}
        self._speech = ActionCaller(node, Step, "speech/step")
        self._upcoming = node.publisher(String, "speech/prepare", STREAM)
        self._focus = node.publisher(Point, "gaze/focus", STREAM)
        self._called = node.publisher(msg.TableObjects, "objects/called", STREAM)
        self.steps = node.publisher(String, "chat/steps", STREAM)
        self._named: list[TableObject] = []
        self._unnamed: list[TableObject] = []
        self._seen = 0.0  # the stamp of the objects
        self._goals, self._viewed = 0, asyncio.Event()
        node.subscribe(msg.TableObjects, "objects", self._see, LATCHED)
        node.subscribe(msg.TableObjects, "objects/unnamed", self._see_unnamed, LATCHED)
        node.subscribe(msg.View, "avatar/view", self._view, LATCHED)
        node.subscribe(msg.SkillSet, "skills", self._learn, LATCHED_BY_MANY)

    @property
    def skills(self) -> list[Skill]:
        return list({s.name: s for skills in self._offers.values() for s in skills}.values())

    def hear(self, text: str) -> None:
        """The user's words may settle a doubtful name. The turn does not wait for sight's list."""
        if renamed := {thing.id: thing for thing in renamed_by(text, self.objects)}:
            self._called.publish(messages.write_objects(list(renamed.values()), self._node.now()))
            self._named = [*(t for t in self._named if t.id not in renamed), *renamed.values()]
            self._join()

    def prepare(self, sentence: str) -> None:
        current_trace().has_words = True
        self._upcoming.publish(String(data=sentence))

    async def say(self, sentence: str, on_played: Callable[[str], None]) -> None:
        trace = current_trace()
        trace.has_words = True
        self._tell(trace.turn, "say", text=sentence)

        def on_feedback(feedback: Step.Feedback) -> None:
            if not feedback.said:  # The first sound; until then, the voice needs the CPU.
                trace.mark("first_sound")
                self._activity.speak()
                self._look_at(mentioned(sentence, self.objects))
            on_played(feedback.said)

        _outcome(await self._speech(Step.Goal(kind=Step.Goal.SAY, text=sentence), on_feedback))

    async def think(self, thought: str) -> None:
        _outcome(await self._speech(Step.Goal(kind=Step.Goal.THOUGHT, text=thought)))

    async def act(self, call: Call) -> str:
        actions = {s.name: action for action, skills in self._offers.items() for s in skills}
        if call.name != "look":
            self._look_at(call.objects)
        (trace := current_trace()).mark("first_action")
        labels = argument_labels(call, self.objects)
        self._tell(trace.turn, "action", name=call.name, args=call.words, labels=labels)
        action, goals = actions[call.name], self._goals
        with self._activity.acting():
            result = await self._actions[action](write_call(call))
            if self.view and action.endswith("avatar/step"):
                await self._view_after(goals)
        return _outcome(result)

    async def look_again(self, clear_view: bool) -> None:
        arms = next((a for name, a in self._actions.items() if name.endswith("/arms/step")), None)
        if not self._seen:  # There is no sight to wait for.
            return
        with self._activity.acting(), contextlib.suppress(TimeoutError):  # Sight no longer waits.
            if arms and clear_view:
                await arms(write_call(Call("clear_view")))  # If it fails, a look may still help.
            asked = messages.seconds(self._node.now())
            async with asyncio.timeout(_NEW_LOOK):
                while self._seen < asked:
                    self._viewed.clear()
                    await self._viewed.wait()

    async def _view_after(self, goals: int) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_VIEW_LAG):
                while self._goals == goals:
                    self._viewed.clear()
                    await self._viewed.wait()

    def _tell(self, turn: int, step: str, **keys: object) -> None:
        self.steps.publish(String(data=json.dumps({"step": step, "turn": turn, **keys})))

    def _look_at(self, things: Sequence[TableObject]) -> None:
        if things:
            x, y, z = (
                sum(axis) / len(things) for axis in zip(*(t.position for t in things), strict=True)
            )
            self._focus.publish(Point(x=x, y=y, z=z))

    def _see(self, table: msg.TableObjects) -> None:
        self._named = messages.read_objects(table)
        self._join()
        self._seen = messages.seconds(table.header.stamp)
        self._viewed.set()
        self.on_change()

    def _see_unnamed(self, table: msg.TableObjects) -> None:
        self._unnamed = [described(thing) for thing in messages.read_objects(table)]
        self._join()
        self.on_change()

    def _join(self) -> None:
        """The two lists come one after the other, so a thing may be in both for a moment."""
        named = {thing.id for thing in self._named}
        self.objects = [*self._named, *(t for t in self._unnamed if t.id not in named)]

    def _view(self, view: msg.View) -> None:
        self.view, self._goals = messages.read_view(view), view.goals
        self.objects = self.view.objects
        self._viewed.set()
        self.on_change()

    def _learn(self, offer: msg.SkillSet) -> None:
        if offer.action not in self._actions:
            self._actions[offer.action] = ActionCaller(self._node, Step, offer.action)
        self._offers[offer.action] = [read_skill(skill) for skill in offer.skills]
        self.on_change()


def _outcome(result: Step.Result) -> str:
    if not result.ok:
        raise (HaltError if result.halted else SkillError)(result.message or "That did not work.")
    return Remark(result.message) if result.aloud else str(result.message)
