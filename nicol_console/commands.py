"""The part of the `console` node that passes requests on to the other nodes."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any

from nicol_interfaces import msg
from nicol_interfaces.action import Converse, NewConversation, Step
from nicol_interfaces.srv import EditScene, GetRequests, SetScene
from rcl_interfaces.msg import Parameter, ParameterType, ParameterValue
from rcl_interfaces.srv import GetParameters, SetParameters
from std_msgs.msg import Bool, Empty
from std_srvs.srv import SetBool, Trigger

from nicol_console.cameras import take_picture
from nicol_console.guard import RefusalError
from nicol_console.state import ConsoleState
from nicol_core.audio import Sound
from nicol_core.errors import NicolError
from nicol_core.restart_state import RestartState
from nicol_core.ros import messages
from nicol_core.ros.actions import ActionCaller, ServiceCaller, UnavailableError
from nicol_core.ros.runtime import LATCHED, STREAM, RosNode
from nicol_core.scene import TableObject
from nicol_core.turns import cut_short

_NEW_PICTURE = 8.0  # s
_NO_CHAT = "The chat manager is starting or has ended; see /api/state."
_NO_OBJECTS = "The objects node is starting or has ended; see /api/state."


class RosCommands:
    def __init__(self, node: RosNode, state: ConsoleState) -> None:
        def service(kind: type, name: str, absent: str) -> Callable[[Any], Awaitable[Any]]:
            return _or_refusal(ServiceCaller(node, kind, name), absent)

        def of_node(owner: str, kind: type, name: str) -> Callable[[Any], Awaitable[Any]]:
            """A request that does no harm twice, and outlasts a restart of its node."""
            absent = _NO_CHAT if owner == "chat_manager" else _NO_OBJECTS
            call = _or_refusal(ServiceCaller(node, kind, name, repeatable=True), absent)

            async def after_restart(request: Any) -> Any:
                await state.until_restarted(owner)
                return await call(request)

            return after_restart

        self._node, self._state, self.state = node, state, state.public
        self._typed: dict[object, str] = {}  # what waits for its turn
        self._new_conversation = _or_refusal(
            ActionCaller(node, NewConversation, "chat/new_conversation"), _NO_CHAT
        )
        self._converse = ActionCaller(node, Converse, "converse")
        self._requests = of_node("chat_manager", GetRequests, "chat/requests")
        self._operate = of_node("chat_manager", SetBool, "chat/operate")
        self._triggers = {
            name: of_node("chat_manager", Trigger, f"chat/{name}")
            for name in ("list_memory", "erase_memory")
        }
        self._set_scene = service(SetScene, "sim/set_scene", "No simulator is running.")
        self.editor = ServiceCaller(node, EditScene, "sim/edit_scene")
        self._edit_scene = _or_refusal(self.editor, "Only the running MuJoCo table can be edited.")
        self._enable = service(
            SetBool, "body/enable", "This body needs no enabling, or its driver is down."
        )
        self._get = of_node("objects", GetParameters, "objects/get_parameters")
        self._set = of_node("objects", SetParameters, "objects/set_parameters")
        self._teach = _or_refusal(ActionCaller(node, Step, "objects/teach"), _NO_OBJECTS)
        self._stop = node.publisher(Empty, "stop", STREAM)
        self._mutes = {
            "microphone": node.publisher(Bool, "hearing/muted", LATCHED),
            "voice": node.publisher(Bool, "speech/muted", LATCHED),
        }
        self._saved = RestartState("mutes")
        for what, muted in (self._saved.recall() or state.values["muted"]).items():
            self.mute(what, muted)

    async def converse(self, utterance: str | Sound) -> list[dict[str, Any]]:
        if isinstance(utterance, str):
            return await self._typed_turn(utterance)
        return await self._turn(Converse.Goal(recording=messages.write_audio(utterance)))

    async def perform(self, reply: str) -> list[dict[str, Any]]:
        return await self._turn(Converse.Goal(reply=reply))

    async def speak(self, text: str) -> list[dict[str, Any]]:
        return await self._turn(Converse.Goal(speech=text))

    async def act(self, skill: str, arguments: list[str]) -> list[dict[str, Any]]:
        return await self._turn(Converse.Goal(skill=skill, arguments=arguments))

    def skills(self) -> list[dict[str, Any]]:
        return list(self._state.values.get("skills", []))

    async def picture(self) -> bytes:
        try:
            async with asyncio.timeout(_NEW_PICTURE):
                return await take_picture(self._node, avatar=self._state.values["avatar"])
        except TimeoutError:
            raise RefusalError(503, "The camera gives no picture.") from None

    async def requests(self, turn: int) -> list[dict[str, Any]]:
        response = await self._requests(GetRequests.Request(turn=turn))
        if not response.found:
            raise RefusalError(404, "Only the last 20 turns of this conversation are kept.")
        return [json.loads(each) for each in response.requests]

    def stop(self) -> None:
        self._stop.publish(Empty())

    async def reset(self, participant: str, condition: str, persona: str) -> None:
        goal = NewConversation.Goal(participant=participant, condition=condition, persona=persona)
        await self._state.until_restarted("chat_manager")
        _done(await self._new_conversation(goal))

    async def operate(self, operated: bool) -> None:
        await self._operate(SetBool.Request(data=operated))

    def mute(self, what: str, muted: bool) -> None:
        self._mutes[what].publish(Bool(data=muted))
        self._state.set("muted", self._state.values["muted"] | {what: muted})
        self._saved.save(self._state.values["muted"])

    async def enable(self, enabled: bool) -> None:
        response = await self._enable(SetBool.Request(data=enabled))
        if not response.success:
            raise RefusalError(503, response.message)

    async def set_scene(self, objects: list[TableObject]) -> None:
        request = SetScene.Request(objects=[messages.write_object(thing) for thing in objects])
        _done(await self._set_scene(request))

    async def edit_scene(self, thing: TableObject, remove: bool = False) -> str:
        request = EditScene.Request(object=messages.write_object(thing), remove=remove)
        return str(_done(await self._edit_scene(request)).id)

    async def vocabulary(self) -> list[str]:
        values = (await self._get(GetParameters.Request(names=["vocabulary"]))).values
        if not values or values[0].type != ParameterType.PARAMETER_STRING_ARRAY:
            raise RefusalError(503, _NO_OBJECTS)
        return list(values[0].string_array_value)

    async def set_vocabulary(self, names: list[str]) -> None:
        await self.vocabulary()  # A node that has not declared it yet would blame the request.
        value = ParameterValue(type=ParameterType.PARAMETER_STRING_ARRAY, string_array_value=names)
        request = SetParameters.Request(parameters=[Parameter(name="vocabulary", value=value)])
        (result,) = (await self._set(request)).results
        if not result.successful:
            raise NicolError(result.reason)

    async def teach(self, name: str, identity: str) -> None:
        shown = [msg.TableObject(id=identity)] if identity else []
        _done(await self._teach(Step.Goal(name="learn", args=[name], objects=shown)))

    async def forget(self, name: str) -> None:
        _done(await self._teach(Step.Goal(name="forget", args=[name])))

    async def memory(self) -> list[dict[str, Any]]:
        return list(json.loads(await self._trigger("list_memory")))

    async def erase_memory(self) -> None:
        await self._trigger("erase_memory")

    async def _typed_turn(self, text: str) -> list[dict[str, Any]]:
        """The pages show the text while it waits behind another turn."""

        def withdraw() -> None:
            self._typed.pop(key, None)
            self._state.set("typed", list(self._typed.values()))

        self._typed[key := object()] = text
        self._state.set("typed", list(self._typed.values()))
        try:
            return await self._turn(Converse.Goal(text=text), on_event=withdraw)
        finally:
            withdraw()

    async def _turn(
        self, goal: Converse.Goal, on_event: Callable[[], None] = lambda: None
    ) -> list[dict[str, Any]]:
        events: list[dict[str, Any]] = []

        def on_feedback(feedback: Converse.Feedback) -> None:
            events.append(json.loads(feedback.event))
            on_event()

        await self._state.until_restarted("chat_manager")
        try:
            result = await self._converse(goal, on_feedback)
        except UnavailableError:
            if not events:
                raise RefusalError(503, _NO_CHAT) from None
            if (last := events[-1])["event"] != "done":
                events += cut_short(last["turn"], last["t"], "chat_manager")
            return events
        return [json.loads(event) for event in result.events]

    async def _trigger(self, name: str) -> str:
        response = await self._triggers[name](Trigger.Request())
        if not response.success:
            raise RefusalError(503, response.message)
        return str(response.message)


def _or_refusal(
    call: Callable[[Any], Awaitable[Any]], absent: str
) -> Callable[[Any], Awaitable[Any]]:
    async def attempt(request: Any) -> Any:
        try:
            return await call(request)
        except UnavailableError:
            raise RefusalError(503, absent) from None

    return attempt


def _done(response: Any) -> Any:
    if not response.ok:
        raise NicolError(response.message or "That did not work.")
    return response
