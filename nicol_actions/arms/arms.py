"""What the arms can do: each deed is planned, played, and checked to have worked."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from nicol_actions.arms import places
from nicol_actions.arms.distance import Swept
from nicol_actions.arms.grip import GripState
from nicol_actions.arms.hand import pointing_miss
from nicol_actions.arms.handling import Aim, DroppedError, Handler, Outcome
from nicol_actions.arms.mover import Mover, find
from nicol_actions.arms.plan import MotionPlan
from nicol_actions.arms.planner import MotionPlanner
from nicol_actions.arms.player import PersonClearance, lies_still
from nicol_actions.arms.pushed import Pushed
from nicol_actions.sight import Sight, User
from nicol_actions.skills import Orientation, Relation
from nicol_actions.timing import Limits
from nicol_core.body import Body
from nicol_core.kinematics import Kinematics
from nicol_core.restart_state import RestartState
from nicol_core.scene import TableObject, Vector
from nicol_core.settings.actions import Grasping
from nicol_core.skills import HaltError, Remark, SkillError

_GIVEN = 0.08  # m that an object must be seen to have moved; two looks each have an error
_OFF_LANE = 0.1  # m from the end of its lane; a round thing rolls on a little
_AIMED, _AIMED_FAR = 0.03, 0.1  # m, or else rad
_SWITCHED_OFF = "Grasping is switched off on this robot, until an operator turns it on."
_TAKE_IT = "Take it, and tell me when you have it."


class PlannedArms:
    def __init__(
        self,
        body: Body,
        sight: Sight,
        user: User,
        planner: MotionPlanner,
        limits: Limits,
        glance: Callable[[Vector], object] = lambda _: None,
        grasping: Grasping = "simulated",
        tell: Callable[[TableObject], object] = lambda _: None,
    ) -> None:
        """`tell` is given each thing that is taken, carried or let go, for sight."""
        self._body, self._user, self._planner, self._grasping = body, user, planner, grasping
        self._grips = GripState(body, tell, RestartState("grip"))
        self._mover = Mover(body, sight, user, planner, limits, glance, self._grips)
        self._handler = Handler(self._mover)
        self._kinematics = Kinematics()
        self._facing = PersonClearance(
            user.parts, 0.3, 0.2, "You are too close to my arm for me to point at you."
        )

    def doubt_table(self) -> None:
        """A stop may leave the head turned away for long, so the next deed looks first."""
        self._mover.table_in_doubt = True

    def held(self) -> TableObject | None:
        grip = self._grips.felt()
        return grip.thing if grip else None

    async def clear_view(self) -> None:
        await self._mover.come_to_rest()

    async def point_at(self, point: Vector, name: str, target: TableObject | None = None) -> None:
        await self._mover.come_to_rest()
        await self._mover.prepare(point)
        aim = partial(self._planner.point, point, name, grip=self._grips.felt())
        await self._point(await self._mover.plan(aim), point, name, target)

    async def point_at_object(self, target: TableObject) -> None:
        if (held := self.held()) and held.id == target.id:
            raise SkillError(f"The {target.name} is here in my hand.")
        name, target = f"the {target.name}", await self._mover.locate(target)
        await self.point_at(target.position, name, target)
        unsure = f"I pointed, but I cannot see whether {name} was still there."
        if not lies_still(target, await self._mover.look(unsure)):
            raise HaltError(f"I pointed at where {name} was, but it has been moved.")

    async def point_at_user(self) -> None:
        await self._mover.come_to_rest()
        await self._mover.prepare(face := self._user.face())
        parts, berth, kinematics = self._user.parts(), self._facing, Kinematics()

        def check(plan: MotionPlan) -> None:
            if Swept(plan, kinematics).distance(parts) < berth.to_begin:
                raise SkillError(berth.refusal)

        aim = partial(self._planner.point, face, "you", check=check, grip=self._grips.felt())
        await self._point(await self._mover.plan(aim), face, "you", berth=berth)

    async def move_hand(
        self,
        *points: Vector,
        orientation: Orientation | None = None,
        touching: TableObject | None = None,
    ) -> None:
        await self._mover.come_to_rest()
        gesture = partial(
            self._planner.gesture,
            points,
            orientation=orientation,
            touching=touching,
            grip=self._grips.felt(),
        )
        await self._mover.play(await self._mover.plan(gesture))
        self._mover.own_up()

    async def give(self, target: TableObject) -> Remark | None:
        if not self._may_grasp:
            await self.push(target)
            return None
        held = bool((thing := self.held()) and thing.id == target.id)
        try:
            outcome = await self._move(
                target, lambda thing, _: places.before_user(thing, self._user.face()[1], held)
            )
        except DroppedError as dropped:
            await self.push(target)
            return Remark(f"{dropped} So I have pushed it to you.")
        except HaltError:
            raise
        except SkillError:
            if held:
                return await self.hold_out(target)
            if (now := await self._mover.locate(target)).support:  # A push would take that along.
                raise
            await self.push(now)
            return None
        return _remark(outcome, "is in front of you") if outcome.slipped else None

    async def push(self, target: TableObject) -> None:
        mover = self._mover
        await self._handler.free_hand()
        target = await mover.locate(target)
        await mover.prepare(target.position)
        try:
            plan = await mover.plan(partial(self._planner.push, target))
        except SkillError as refusal:  # What was in the way may have been taken away just now.
            seen = mover.things()
            await mover.look(str(refusal))
            if mover.things() == seen:
                raise
            target = await mover.locate(target)
            plan = await mover.plan(partial(self._planner.push, target))
        self._grips.note_origin(target)
        mover.table_in_doubt, mover.pushed = True, Pushed(target, plan, self._kinematics)
        await mover.play(plan, target)
        mover.pushed = None
        mover.own_up()
        lost = f"I pushed the {target.name}, but I cannot see where it went."
        try:
            after = find(target, await mover.look(lost), lost)
        except SkillError:
            raise HaltError(lost) from None  # It may have worked, so there is no second push.
        if (moved := after.position[0] - target.position[0]) < _GIVEN:
            result = "hardly moved" if moved < _GIVEN / 2 else "moved only a little"
            raise SkillError(f"I tried to push the {target.name}, but it {result}.")
        if math.dist(after.position[:2], plan.lane[-1][:2]) > _OFF_LANE:
            raise HaltError(f"The {target.name} is not where my hand took it.")

    async def grasp(self, target: TableObject) -> Remark:
        return _remark(await self._move(target, None), "is in my hand")

    async def put(self, target: TableObject, relation: Relation, anchor: TableObject) -> Remark:
        def aim(thing: TableObject, table: list[TableObject]) -> places.Destination:
            by = thing if anchor.id == thing.id else find(anchor, table, _lost(anchor))
            return places.related(thing, relation, by)

        state = f"{relation.replace('_', ' ')} the {anchor.name}"
        lying = (each.support for each in self._mover.things() if each.id == target.id)
        if relation in ("in", "on") and str(anchor.id) in lying:
            return Remark(f"The {target.name} is {state} already.")
        return _remark(await self._move(target, aim), f"is {state}")

    async def put_back(self, target: TableObject) -> Remark:
        if not (origin := self._grips.origins.get(target.id)):
            raise SkillError(f"I have not moved the {target.name}, so I know no place for it.")
        outcome = await self._move(
            target, lambda _, table: places.former_place(origin, table, "back")
        )
        there = lies_still(origin, [outcome.thing]) or bool(origin.support)
        return _remark(
            outcome, "is back" if there else "is as near to its old place as I could get"
        )

    async def swap(self, one: TableObject, other: TableObject) -> Remark:
        if one.id == other.id:
            raise SkillError("It takes two things to swap.")
        self._check_grasping()
        await self._handler.swap(one, other)
        return Remark(f"The {one.name} and the {other.name} have changed places.")

    async def hold_out(self, target: TableObject) -> Remark:
        outcome = await self._move(target, lambda *_: places.held_out(self._user.face()[1]))
        return Remark(f"{_remark(outcome, 'is here')} {_TAKE_IT}")

    async def carry(self, point: Vector, orientation: Orientation | None = None) -> None:
        if not (grip := self._grips.felt()):
            raise SkillError("I am not holding anything.")
        await self._mover.see_changes()
        joints = self._body.joints()
        plan = await self._mover.plan(
            partial(self._planner.carry, grip, joints, point, orientation)
        )
        self._grips.take(replace(grip, offered=False))
        await self._mover.play(plan)
        self._grips.take(replace(grip, offered=True))

    async def release(self) -> Remark:
        if not (grip := self._grips.felt()):
            await self._mover.come_to_rest()
            return Remark("My hands are empty.")
        if not grip.offered and (outcome := await self._handler.free_hand()):
            return _remark(outcome, "is down again")
        await self._handler.let_go(grip)
        await self._mover.come_to_rest()
        return Remark(f"I have let go of the {grip.thing.name or 'thing'}.")

    @property
    def _may_grasp(self) -> bool:
        return self._grasping == "always" or (
            self._grasping == "simulated" and self._body.simulated
        )

    def _check_grasping(self) -> None:
        if not self._may_grasp:
            raise HaltError(_SWITCHED_OFF)

    async def _move(self, target: TableObject, aim: Aim | None) -> Outcome:
        self._check_grasping()
        return await self._handler.move(target, aim)

    async def _point(
        self,
        plan: MotionPlan,
        point: Vector,
        name: str,
        target: TableObject | None = None,
        berth: PersonClearance | None = None,
    ) -> None:
        self._kinematics.set((await self._mover.play(plan, target, berth))[0])
        self._mover.own_up()
        miss, distance = pointing_miss(self._kinematics, plan.side, np.array(point))
        if miss > max(_AIMED, _AIMED_FAR * distance):
            raise SkillError(f"I tried to point at {name}, but my finger was off.")


def _remark(outcome: Outcome, state: str) -> Remark:
    if outcome.slipped:
        return Remark(f"The {outcome.thing.name} slipped at first, but now it {state}.")
    return Remark(f"The {outcome.thing.name} {state}.")


def _lost(thing: TableObject) -> str:
    return f"I cannot see the {thing.name} on the table."
