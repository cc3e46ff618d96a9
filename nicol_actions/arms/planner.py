"""Plans to point, push and gesture, from rest and back to it, checked before anything moves."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from nicol_actions.arms import hand
from nicol_actions.arms.fetching import Fetcher
from nicol_actions.arms.grip import Grip
from nicol_actions.arms.passage import Obstacle, Router
from nicol_actions.arms.plan import FLAT, POINTING, Leg, MotionPlan, with_hand
from nicol_actions.arms.pushes import Pusher, strokes
from nicol_actions.arms.reaching import naming, posture_at
from nicol_actions.arms.routes import ObstructedError, checked, transit
from nicol_actions.arms.workspace import USER_ZONE, Workspace, box_around
from nicol_actions.ik import OrientationTask, PositionTask, direction, solve
from nicol_actions.skills import FINGERS_DOWN, PALM_DOWN, UPRIGHT, Orientation
from nicol_core.body import ARMS, CARRYING, HANDS, REST, SIDES, Array, Joints, Side
from nicol_core.errors import NicolError
from nicol_core.scene import TABLE_Z, TableObject, Vector
from nicol_core.skills import SkillError

_FULL_REACH = 0.45  # m, of a pointing finger from before its shoulder
_SHARES = (1.0, 0.65, 0.3)  # of that, for when something is in the way
_SHORT_OF = 0.17  # m between the finger and what it points at, at least
_AIMED = 0.01  # rad
_CLEAR_HEIGHT = TABLE_Z + 0.15  # of fingertips that have left the objects
# In m along x and y, while the hand rises.
_LIFTS = ((-0.03, 0.0), (0.0, 0.0), (-0.08, 0.0), (0.03, 0.0), (0.0, 0.05), (0.0, -0.05))
_GRAZE = 0.002  # m
_FURTHEST = 100.0  # m


class MotionPlanner:
    def __init__(self, user_zone: Sequence[float], router: Router | None = None) -> None:
        """The zone is two opposite corners of a box. A `router` finds the ways in free space."""
        corners = np.reshape(user_zone, (2, 3))
        centre, size = corners.mean(axis=0).tolist(), np.ptp(corners, axis=0).tolist()
        if not min(size) > 0:
            raise NicolError("arms.user_zone must be two corners that differ in x, y and z.")
        self._zone, self._router = Obstacle(USER_ZONE, tuple(centre), tuple(size)), router
        space = self._space([])
        if any(self._zone in space.touched(s, np.r_[ARMS[s].rest, FLAT]) for s in SIDES):
            raise NicolError("arms.user_zone must leave room for the arms at rest.")

    def point(
        self,
        point: Vector,
        name: str,
        objects: Sequence[TableObject],
        check: Callable[[MotionPlan], object] = lambda _: None,
        grip: Grip | None = None,
    ) -> MotionPlan:
        """Aim the index finger. `name` stands for the point in a refusal; `check` may add one."""
        space, target = self._space(objects, grip), _credible([point])[0]

        def attempt(side: Side, share: float) -> MotionPlan:
            # The hand comes from its own side, on a line that leaves the object in plain sight.
            origin = np.array([0.2, 0.35 if side == "left" else -0.35, 1.2])
            reach = share * np.clip(np.linalg.norm(target - origin) - _SHORT_OF, 0.1, _FULL_REACH)
            space.reset()
            space.set(HANDS[side].named(POINTING))
            ray, rest = hand.aim(space, side, target), np.array(ARMS[side].rest)
            wanted = PositionTask(ray.origin, origin + reach * direction(origin, target), 0.5)
            posture = solve(space, ARMS[side], hand.palm(side), rest, (ray, wanted))
            miss, distance = hand.pointing_miss(space, side, target)
            if miss > _AIMED * max(distance, 0.5):
                raise SkillError(f"I cannot turn my arm far enough to point at {name}.")
            path = transit(space, self._router, side, (rest, posture), (FLAT, POINTING))
            check(plan := MotionPlan(side, (Leg(path, pause=0.8), Leg(path[::-1]))))
            return plan

        tries = itertools.product(_free_sides(target, grip), _SHARES)
        return _first(_attempts(attempt, tries))

    def push(self, target: TableObject, objects: Sequence[TableObject]) -> MotionPlan:
        others = [thing for thing in objects if thing.id != target.id]
        sides = _nearer_first(_credible([target.position])[0])
        space = self._space([target, *others])

        def attempts() -> Iterator[MotionPlan | SkillError]:
            pushers: dict[Side, Pusher] = {}
            for stroke, side in itertools.product(strokes(target, others), sides):
                space.reset()
                if side not in pushers:
                    pushers[side] = Pusher(space, self._router, side, target)
                yield from pushers[side].plans(stroke)

        return _first(attempts())

    def gesture(
        self,
        points: Sequence[Vector],
        objects: Sequence[TableObject],
        orientation: Orientation | None = None,
        touching: TableObject | None = None,
        grip: Grip | None = None,
    ) -> MotionPlan:
        """Take the fingertips of an open hand through the points, halting at each."""
        others = [each for each in objects if not touching or each.id != touching.id]
        space, targets = self._space(others, grip), _credible(points)

        def attempt(turned: Orientation, side: Side) -> MotionPlan:
            space.reset()
            postures, legs = [np.array(ARMS[side].rest)], []
            for target in targets:
                postures.append(
                    posture_at(space, side, postures[-1], hand.FINGERTIPS, target, turned)
                )
                with naming(target):
                    legs.append(
                        Leg(transit(space, self._router, side, (postures[-2], postures[-1])))
                    )
            if touching:  # It leaves as it came, and not through the thing.
                return MotionPlan(side, (*legs, *(Leg(leg.path[::-1]) for leg in reversed(legs))))
            back = transit(space, self._router, side, (postures[-1], postures[0]))
            return MotionPlan(side, (*legs, Leg(back)))

        turns = [orientation] if orientation else [UPRIGHT, FINGERS_DOWN, PALM_DOWN]
        return _first(_attempts(attempt, itertools.product(turns, _free_sides(targets[0], grip))))

    def fetcher(self, objects: Sequence[TableObject], relays: bool = True) -> Fetcher:
        _check_credible(objects)
        return Fetcher(self._zone, self._router, objects, relays)

    def carry(
        self,
        grip: Grip,
        joints: Joints,
        point: Vector,
        orientation: Orientation | None,
        objects: Sequence[TableObject],
    ) -> MotionPlan:
        return self.fetcher(objects).carry(grip, joints, _credible([point])[0], orientation)

    def come_back(
        self,
        sides: Sequence[Side],
        joints: Joints,
        objects: Sequence[TableObject],
        grip: Grip | None = None,
    ) -> MotionPlan:
        """Plan the return to rest, for the first of the arms that has a way: one may bar that of
        the other.
        """
        space = self._space(objects, grip)
        return _first(_attempts(lambda side: self._to_rest(space, side, joints), zip(sides)))

    def _to_rest(self, space: Workspace, side: Side, joints: Joints) -> MotionPlan:
        """Plan the return from wherever the arm was stopped, lifting the hand clear first."""
        arm = ARMS[side]
        space.set(joints)
        here, fingers = arm.pick(joints), tuple(HANDS[side].pick(joints))
        # It may have been stopped against something. It may draw away from that, but not go deeper.
        touched = space.touched(side, np.r_[here, fingers])
        allowed = {thing: depth + _GRAZE for thing, depth in touched.items()}
        tips, turned = hand.fingertips(space, side), space.rotation(hand.palm(side))
        along, across = (
            OrientationTask(e, turned @ e, (0.2,) * 3) for e in (hand.ALONG, hand.ACROSS)
        )

        def attempt(aside: tuple[float, float] | None) -> MotionPlan:
            path, legs = [here], []
            if aside:
                clear = tips + np.r_[aside, max(_CLEAR_HEIGHT - tips[2], 0.03)]
                for point in np.linspace(tips, clear, 4)[1:]:
                    goals = (PositionTask(hand.FINGERTIPS, point, 5.0), along, across)
                    path.append(solve(space, arm, hand.palm(side), path[-1], goals))
                lift = Leg(with_hand(np.array(path), fingers, fingers), pace=0.5)
                legs.append(checked(space, side, lift, allowed))
            space.set(joints)
            ends, hands = (path[-1], np.array(arm.rest)), (fingers, FLAT)
            back = transit(space, self._router, side, ends, hands, None if aside else allowed)
            return MotionPlan(side, (*legs, Leg(back)))

        tries = [*_LIFTS, None] if touched or tips[2] < _CLEAR_HEIGHT else [None, *_LIFTS[:1]]
        try:
            return _first(_attempts(attempt, zip(tries)))
        except ObstructedError as refusal:
            raise ObstructedError(refusal.obstacle, f"bring my {side} arm back") from None

    def _space(self, objects: Sequence[TableObject], grip: Grip | None = None) -> Workspace:
        """An arm with a grip waits at the side."""
        _check_credible(objects)
        obstacles = [self._zone, *map(box_around, objects)]
        if not grip:
            return Workspace(obstacles)
        side = grip.grasp.side
        home = REST | ARMS[side].named(CARRYING[side]) | HANDS[side].named(grip.grasp.holding)
        space = Workspace(obstacles, home)
        space.load(side, grip.grasp.pose, grip.grasp.held)
        return space


def _check_credible(objects: Sequence[TableObject]) -> None:
    shapes = [each.shape for each in objects if each.shape]
    vectors = [vector for each in objects for vector in (each.position, each.size)]
    vectors += [vector for s in shapes for vector in (s.centre, s.size, (s.heading, 0.0, 0.0))]
    _credible([(0.0, 0.0, 0.0), *vectors])


def _free_sides(target: Array, grip: Grip | None) -> list[Side]:
    return [side for side in _nearer_first(target) if not grip or side != grip.grasp.side]


def _credible(points: Sequence[Vector]) -> Array:
    array = np.array(points, float).reshape(-1, 3)
    if not len(array) or not (np.abs(array) < _FURTHEST).all():
        raise SkillError("I cannot tell where that is.")
    return array


def _nearer_first(target: Array) -> tuple[Side, ...]:
    return SIDES if target[1] > 0 else SIDES[::-1]


def _attempts(
    attempt: Callable[..., MotionPlan], tries: Iterable[tuple[object, ...]]
) -> Iterator[MotionPlan | SkillError]:
    for arguments in tries:
        try:
            yield attempt(*arguments)
        except SkillError as refusal:
            yield refusal


def _first(outcomes: Iterable[MotionPlan | SkillError]) -> MotionPlan:
    """If none is a plan, the reason is that of the way that would have been best."""
    refusals = []
    for outcome in outcomes:
        if isinstance(outcome, MotionPlan):
            return outcome
        refusals.append(outcome)
    raise refusals[0]
