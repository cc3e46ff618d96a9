"""The `chat_manager` node: hears, asks the model, and has the other nodes carry out the reply."""

import asyncio
import contextlib
import functools
import json
from collections.abc import Callable

from nicol_interfaces import msg
from nicol_interfaces.action import Converse, Listen, NewConversation, Picture
from nicol_interfaces.msg import Audio, Gesture, User
from nicol_interfaces.srv import GetRequests
from std_msgs.msg import Bool, Empty, String, UInt32
from std_srvs.srv import SetBool, Trigger

from nicol_chat.llm.port import LlmError
from nicol_chat.persona import offered_personas
from nicol_chat.pictures.skills import describe
from nicol_chat.pictures.smolvlm import SmolVlm
from nicol_chat.pictures.viewer import PictureReader, picture_server
from nicol_chat.remote_robot import RemoteRobot
from nicol_chat.reply.parser import Say, Tag
from nicol_chat.robot import Robot
from nicol_chat.turns.activity import ActivityTracker
from nicol_chat.turns.conversation import Conversation
from nicol_chat.turns.events import Event
from nicol_chat.turns.recovery import RestartRecovery
from nicol_chat.turns.session import Session, new_session
from nicol_chat.turns.spoken import SpokenTurns
from nicol_chat.turns.visits import Visits
from nicol_chat.understanding.asides import Asides
from nicol_chat.understanding.plan import step
from nicol_core.errors import NicolError
from nicol_core.hearing import Heard, Kind
from nicol_core.restart_state import RestartState
from nicol_core.ros.actions import ActionCaller, UnavailableError, serve_action
from nicol_core.ros.peers import RESTART, Peers
from nicol_core.ros.runtime import LATCHED, STREAM, RosNode, run_node
from nicol_core.ros.skills import serve_skills
from nicol_core.settings.conversation import ChatSettings
from nicol_core.turns import loss


async def _listen(node: RosNode, asr: ActionCaller, on_heard: Callable[[Heard], None]) -> None:
    def on_feedback(feedback: Listen.Feedback) -> None:
        on_heard(Heard(Kind(feedback.kind), feedback.text, feedback.delay))

    while True:
        with contextlib.suppress(UnavailableError):
            if error := (await asr(Listen.Goal(continuous=True), on_feedback)).error:
                node.warn(error)
        on_heard(Heard(Kind.NOISE))
        await asyncio.sleep(1.0)


async def _recognise(asr: ActionCaller, recording: Audio) -> str:
    result = await asr(Listen.Goal(recording=recording))
    if not result.text:
        raise NicolError(result.error or "There is no speech in the recording.")
    return str(result.text)


def _dictated(goal: Converse.Goal) -> str | Say | Tag | None:
    """What an operator or another agent has written, if the goal is theirs."""
    if goal.skill:
        return step(goal.skill, ", ".join(goal.arguments))
    return Say(" ".join(goal.speech.split())) if goal.speech else goal.reply or None


def _write_session(conversation: Conversation, settings: ChatSettings) -> msg.Session:
    session, personas = conversation.session, []
    with contextlib.suppress(NicolError):  # The first persona's file may have been moved.
        personas = list(offered_personas(settings.persona))
    return msg.Session(
        id=session.id,
        participant=session.participant,
        condition=session.condition,
        persona=session.persona_source,
        robot_name=session.persona.name,
        personas=personas,
    )


def _serve_new_conversations(
    node: RosNode, conversation: Conversation, settings: ChatSettings, reset: Callable[..., None]
) -> None:
    async def begin(goal: NewConversation.Goal, _: object) -> NewConversation.Result:
        try:
            session = new_session(settings, goal.participant, goal.condition, goal.persona)
        except NicolError as error:
            return NewConversation.Result(ok=False, message=str(error))
        changed = session.persona != conversation.session.persona
        reset(session)
        if changed and settings.warm_up:  # The participant's first turn is not to wait for this.
            with contextlib.suppress(LlmError):  # That turn meets the fault, and reports it.
                await conversation.warm_up()
        return NewConversation.Result(ok=True)

    serve_action(node, NewConversation, "chat/new_conversation", begin, lambda result: result.ok)


def _serve_operator(
    node: RosNode, conversation: Conversation, reset: Callable[..., None], save: Callable[[], None]
) -> None:
    operated = node.publisher(Bool, "chat/operated", LATCHED)
    operated.publish(Bool(data=conversation.operated))

    def operate(request: SetBool.Request) -> SetBool.Response:
        conversation.operated = request.data
        operated.publish(Bool(data=request.data))
        save()
        return SetBool.Response(success=True)

    def requests(request: GetRequests.Request) -> GetRequests.Response:
        sent = conversation.requests(request.turn)
        return GetRequests.Response(
            found=sent is not None, requests=[json.dumps(each) for each in sent or ()]
        )

    def erase() -> None:
        # The conversation would tell the same things again.
        reset(conversation.session.successor(same_participant=True))
        try:
            conversation.memory.erase()
        finally:
            save()

    def trigger(work: Callable[[], str | None], _: Trigger.Request) -> Trigger.Response:
        try:
            return Trigger.Response(success=True, message=work() or "")
        except NicolError as error:
            return Trigger.Response(success=False, message=str(error))

    node.serve(SetBool, "chat/operate", operate)
    node.serve(GetRequests, "chat/requests", requests)
    for name, work in (
        ("chat/reset", reset),
        ("chat/list_memory", lambda: json.dumps(conversation.memory.entries())),
        ("chat/erase_memory", erase),
    ):
        node.serve(Trigger, name, functools.partial(trigger, work))


def _serve_describe(node: RosNode, settings: ChatSettings, robot: Robot, asides: Asides) -> None:
    pictures, local = ActionCaller(node, Picture, "objects/picture"), SmolVlm()
    node.cleanup.callback(local.close)

    async def picture_of(subject: str) -> bytes:
        return bytes((await pictures(Picture.Goal(subject=subject))).jpeg)

    serve_skills(
        node,
        [describe],
        PictureReader(robot, asides, picture_of, picture_server(settings), local.open),
    )


async def main(node: RosNode) -> None:
    settings = node.settings(ChatSettings)
    events = node.publisher(String, "chat/events", STREAM)
    activities = node.publisher(String, "activity", LATCHED)
    activity = ActivityTracker(lambda now: activities.publish(String(data=now)))
    robot, asr = RemoteRobot(node, activity), ActionCaller(node, Listen, "listen")

    def on_event(event: Event) -> None:
        continuity.follow(event)
        for topic in (events, robot.steps):
            topic.publish(String(data=json.dumps(event)))
        activity.follow(event)
        if event["event"] == "heard":
            robot.hear(event["text"])
        if settings.visitors:
            visits.follow(event["event"])

    conversation = Conversation(settings, robot, on_event)
    continuity = RestartRecovery(conversation, RestartState(node.name))
    node.cleanup.callback(conversation.memory.close)
    if settings.describes:
        _serve_describe(node, settings, robot, conversation.asides)
    resets = node.publisher(Empty, "chat/was_reset", STREAM)
    first_turns = node.publisher(UInt32, "chat/first_turn", LATCHED)
    first_turns.publish(UInt32(data=conversation.first_turn))
    sessions = node.publisher(msg.Session, "chat/session", LATCHED)
    sessions.publish(_write_session(conversation, settings))

    async def take_turn(text: str, delay: float) -> None:
        await conversation.turn(text, delay)
        conversation.rest()

    async def converse(
        goal: Converse.Goal, feedback: Callable[[Converse.Feedback], None]
    ) -> Converse.Result:
        def tell(event: Event) -> None:
            feedback(Converse.Feedback(event=json.dumps(event)))

        recorded = functools.partial(_recognise, asr, goal.recording)
        try:
            if dictated := _dictated(goal):
                turn = await conversation.perform(dictated, activity.begin, tell)
            else:
                utterance = recorded if goal.recording.samples else goal.text
                turn = await conversation.turn(utterance, 0.0, tell)
        finally:
            conversation.rest()
        return Converse.Result(events=[json.dumps(event) for event in turn])

    ears = SpokenTurns(conversation, lambda *heard: node.spawn(take_turn(*heard)), node.loop.time)

    def on_heard(heard: Heard) -> None:
        ears.hear(heard)
        # The turn that it starts follows in a moment, and the face is not to flicker.
        over = heard.kind in (Kind.FINAL, Kind.NOISE)
        node.loop.call_later(0.03, activity.hear_voice, not over)

    def stop(_: Empty) -> None:
        ears.forget()
        conversation.stop()
        continuity.save()  # A restart must not bring back a request for later.

    def hear_status(status: String) -> None:
        conversation.add_status(status.data)
        robot.on_change()

    async def greet(waved: bool = True) -> None:
        if not ears.speaking and await conversation.greet(activity.begin, waved):
            conversation.rest()

    def reset(session: Session | None = None) -> None:
        conversation.reset(session)
        ears.forget()
        conversation.rest()

    def await_next_visitor() -> None:
        reset(conversation.session.successor(same_participant=False))

    def on_afresh() -> None:
        continuity.save()
        first_turns.publish(UInt32(data=conversation.first_turn))
        sessions.publish(_write_session(conversation, settings))
        resets.publish(Empty())

    conversation.on_afresh, conversation.on_unprompted = on_afresh, activity.begin

    visits = Visits(
        lambda: node.spawn(greet(waved=False)), await_next_visitor, continuity.user_present
    )

    def see_visitor(user: User) -> None:
        visits.see_user(user.present)
        continuity.see_user(user.present)

    async def recover(name: str) -> None:
        ears.forget()
        cold = name == "llm" and settings.warm_up
        await conversation.recover(loss(name), peers.until_ready(RESTART, name), cold)
        conversation.rest()

    def on_lost(name: str) -> None:
        if name in settings.wait_for:
            node.spawn(recover(name))

    def see(gesture: Gesture) -> None:
        if gesture.name == Gesture.WAVE:
            node.spawn(greet())
        elif gesture.name == Gesture.POINT:
            conversation.see_pointing(gesture.object_ids)

    node.subscribe(String, "status", hear_status, STREAM)
    node.subscribe(User, "user", lambda user: conversation.see_user(user.present), LATCHED)
    node.subscribe(Empty, "stop", stop, STREAM)
    peers = Peers(node, settings.wait_for, on_lost)
    await peers.until_ready(RESTART if continuity.resumed else None)
    continuity.end_unfinished()
    serve_action(node, Converse, "converse", converse)
    if settings.warm_up and not continuity.resumed:
        try:
            await conversation.warm_up()
        except LlmError as error:
            node.warn(str(error))
    continuity.save()
    robot.on_change = conversation.rest
    conversation.rest()
    node.subscribe(Gesture, "gestures", see, STREAM)
    if settings.visitors:
        node.subscribe(User, "user", see_visitor, LATCHED)
        if continuity.resumed:
            visits.follow("done")
    _serve_operator(node, conversation, reset, continuity.save)
    _serve_new_conversations(node, conversation, settings, reset)
    node.spawn(_listen(node, asr, on_heard))
    node.ready()


if __name__ == "__main__":
    run_node("chat_manager", main)
