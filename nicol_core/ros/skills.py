"""Skills over ROS: announced on `skills`, and carried out as goals of a `Step` action."""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable, Sequence

from nicol_interfaces import msg
from nicol_interfaces.action import Step
from std_msgs.msg import Empty

from nicol_core.ros import messages
from nicol_core.ros.actions import serve_action
from nicol_core.ros.peers import Peers
from nicol_core.ros.runtime import LATCHED, STREAM, RosNode
from nicol_core.skills import (
    STOPPED,
    Argument,
    Call,
    HaltError,
    Parameter,
    Remark,
    Skill,
    SkillError,
)

SendFeedback = Callable[[Step.Feedback], None]

_LOSS = "A part of me has failed, so I stopped."


def serve_steps(
    node: RosNode,
    perform: Callable[[Step.Goal, SendFeedback], Awaitable[str | None]],
    on_end: Callable[[], None] = lambda: None,
    halts_on_loss: bool = False,
) -> str:
    """Serve `NODE/step`, one goal at a time, and return its full name.

    A message on `stop` ends the running goal and those that wait; with `halts_on_loss`, so does
    the end of any other node. `on_end` precedes each result.
    """
    turn = asyncio.Lock()
    running: set[asyncio.Task[str | None]] = set()

    async def in_turn(goal: Step.Goal, feedback: SendFeedback) -> str | None:
        async with turn:
            return await perform(goal, feedback)

    async def handle(goal: Step.Goal, feedback: SendFeedback) -> Step.Result:
        running.add(task := asyncio.create_task(in_turn(goal, feedback)))
        try:
            observed = await task
        except SkillError as error:
            return Step.Result(ok=False, message=str(error), halted=isinstance(error, HaltError))
        except asyncio.CancelledError as error:
            reason = str(error)
            return Step.Result(ok=False, message=reason or STOPPED, halted=bool(reason))
        finally:
            running.discard(task)
            on_end()
        return Step.Result(ok=True, message=str(observed or ""), aloud=isinstance(observed, Remark))

    name = f"{node.ros.get_fully_qualified_name()}/step"
    node.subscribe(Empty, "stop", lambda _: [task.cancel() for task in running], STREAM)
    if halts_on_loss:
        Peers(node, on_lost=lambda _: [task.cancel(_LOSS) for task in running])
    serve_action(node, Step, name, handle, succeeded=lambda result: result.ok)
    return name


def serve_skills(
    node: RosNode,
    skills: Sequence[Skill],
    part: object,
    on_end: Callable[[], None] = lambda: None,
    halts_on_loss: bool = False,
    before: Callable[[], Awaitable[None]] | None = None,
    unlisted: Sequence[Skill] = (),
) -> None:
    """Offer skills to the chat manager. Each function gets `part` as its first argument.

    `before` is awaited ahead of each call. The `unlisted` are served, but not announced.
    """
    by_name = {skill.name: skill for skill in (*skills, *unlisted)}

    async def perform(goal: Step.Goal, _: SendFeedback) -> str | None:
        skill = by_name.get(goal.name)
        if goal.kind != Step.Goal.ACTION or skill is None or skill.function is None:
            raise SkillError(f"I have no skill called {goal.name!r}.")
        arguments = _arguments(skill, goal)
        if before:
            await before()
        return await skill.function(part, *arguments)

    announced = [
        msg.Skill(
            name=skill.name,
            description=skill.description,
            example=skill.example,
            parameters=[
                msg.SkillParameter(**dataclasses.asdict(each)) for each in skill.parameters
            ],
        )
        for skill in skills
    ]
    action = serve_steps(node, perform, on_end, halts_on_loss)
    skill_set = msg.SkillSet(action=action, skills=announced)
    node.publisher(msg.SkillSet, "skills", LATCHED).publish(skill_set)


def read_skill(skill: msg.Skill) -> Skill:
    parameters = tuple(
        Parameter(p.name, p.objects, tuple(p.choices), p.number) for p in skill.parameters
    )
    return Skill(skill.name, skill.description, skill.example, parameters)


def write_call(call: Call) -> Step.Goal:
    objects = [messages.write_object(thing) for thing in call.objects]
    return Step.Goal(kind=Step.Goal.ACTION, name=call.name, args=call.words, objects=objects)


def _arguments(skill: Skill, goal: Step.Goal) -> list[Argument | float]:
    """Anyone can send a goal, so the arguments are checked here again."""
    objects = [messages.read_object(thing) for thing in goal.objects]
    arguments: list[Argument] = [
        objects.pop(0) if objects and objects[0].name == word else word for word in goal.args
    ]
    if len(arguments) != len(skill.parameters) or not all(
        map(Parameter.accepts, skill.parameters, arguments)
    ):
        raise SkillError(f"Those arguments do not fit {skill.name}; an example is {skill.example}.")
    return skill.values(arguments)
