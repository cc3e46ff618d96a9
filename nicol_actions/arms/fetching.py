"""Chooses the arm, the grasp and the place for moving a thing, before anything moves."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from nicol_actions.arms import hand
from nicol_actions.arms.carries import Carrier, OutOfReachError
from nicol_actions.arms.grasps import easy_heading, grasps, palm_down
from nicol_actions.arms.grip import Grip
from nicol_actions.arms.passage import Obstacle, Router
from nicol_actions.arms.places import MIDDLE, Destination, free_places
from nicol_actions.arms.plan import CUPPED, Leg, MotionPlan, with_hand
from nicol_actions.arms.reaching import naming, posture_at
from nicol_actions.arms.routes import ObstructedError
from nicol_actions.arms.workspace import Workspace, snug_box
from nicol_actions.skills import Orientation
from nicol_core.body import ARMS, CARRYING, SIDES, Array, Joints, Side
from nicol_core.scene import TABLE_Z, TableObject
from nicol_core.shape import Shape
from nicol_core.skills import SkillError

_HEADINGS = (0.0, 0.4, -0.4, 0.8, -0.8, 1.15, -1.15, 1.5, -1.5)  # rad from the easiest, at a place
_PLACES = 12  # for each heading
_TRIES, _UNREACHED = 60, 14  # places with one grasp, and those of them that are out of reach
_GRASPS = 2  # of one arm, with which the places are tried
_ABOVE = 0.004  # m from which a thing is let go
_HANGING = 0.03  # m between the table and what is held at the side, at least
_AWAY = np.array([0.0, 0.0, -10.0])

T = TypeVar("T")


class NoPlaceError(SkillError):
    """The thing can be taken, but not brought there."""


@dataclass(frozen=True)
class Delivery:
    plan: MotionPlan
    thing: TableObject  # as it will lie at the end; if it stays in the hand, as it lay before
    destination: Destination | None = None


@dataclass(frozen=True)
class Fetch:
    reach: MotionPlan
    close: MotionPlan
    grip: Grip
    delivery: Delivery


class Fetcher:
    """Plans grasps and placements for one table."""

    def __init__(
        self,
        zone: Obstacle,
        router: Router | None,
        objects: Sequence[TableObject],
        relays: bool = True,
    ) -> None:
        self._zone, self._router, self._objects, self._relays = zone, router, objects, relays
        self._space = Workspace([zone, *map(snug_box, objects)], grasping=True)
        self._carriers = {side: Carrier(self._space, router, side) for side in SIDES}

    def fetch(
        self, target: TableObject, destination: Destination | None, lower: bool = False
    ) -> Fetch:
        """Without a destination it stays in the hand. `grasps` explains `lower`."""
        for thing in self._objects:
            if thing.support == str(target.id):
                lies = "in" if thing.container else "on"
                raise SkillError(f"The {thing.name or 'other thing'} is {lies} the {target.name}.")
        return self._first_that_serves(
            target, destination, lambda each: self._fetch(target, each, lower), lambda f: f.delivery
        )

    def _first_that_serves(
        self,
        thing: TableObject,
        destination: Destination | None,
        attempt: Callable[[Destination | None], T],
        delivery: Callable[[T], Delivery],
    ) -> T:
        """The destination, its second best, or the middle if the other arm can go on from it."""
        try:
            return attempt(destination)
        except NoPlaceError as error:
            refusal = error
        if destination and destination.otherwise:
            return self._first_that_serves(thing, destination.otherwise, attempt, delivery)
        if self._relays:
            with contextlib.suppress(SkillError):
                later = delivery(first := attempt(MIDDLE)).thing
                table = [later, *(each for each in self._objects if each.id != thing.id)]
                Fetcher(self._zone, self._router, table, relays=False).fetch(later, destination)
                return first
        raise refusal

    def _fetch(self, target: TableObject, destination: Destination | None, lower: bool) -> Fetch:
        touching = [snug_box(target), *self._pile(target.support)]
        refusals: list[SkillError] = []
        tried = dict.fromkeys(SIDES, 0)
        for grasp in grasps(target, self._objects, lower):
            if tried[side := grasp.side] >= _GRASPS:
                continue
            carrier, grip = self._carriers[side], Grip(target, grasp)
            self._space.reset()
            try:
                posture = carrier.posture(grasp.pose)
                for fingers in (CUPPED, grasp.holding):
                    carrier.stand(posture, fingers, touching)
                tried[side] += 1
                with self._space.shifted(touching[0], _AWAY):
                    delivery = self._deliver(grip, posture, destination)
                legs = carrier.reach(posture, touching)
            except SkillError as refusal:
                refusals.append(refusal)
                continue
            closing = with_hand(np.array([posture, posture]), CUPPED, grasp.closed)
            close = _with(target, side, [Leg(closing, moves="fingers")])
            return Fetch(MotionPlan(side, tuple(legs)), close, grip, delivery)
        raise _reason(refusals, target)

    def deliver(self, grip: Grip, joints: Joints, destination: Destination | None) -> Delivery:
        """What is already in the hand."""
        self._space.set(joints)
        start = ARMS[grip.grasp.side].pick(joints)
        return self._first_that_serves(
            grip.thing, destination, partial(self._deliver, grip, start), lambda each: each
        )

    def carry(
        self, grip: Grip, joints: Joints, point: Array, orientation: Orientation | None
    ) -> MotionPlan:
        """Plan a carry until the thing's centre is at the point.

        Without an orientation it stays upright.
        """
        self._space.set(joints)
        grasp, shape = grip.grasp, grip.grasp.held
        start = ARMS[grasp.side].pick(joints)
        centre = (shape.centre - grasp.pose.position) @ grasp.pose.rotation
        if not orientation:
            level = palm_down(easy_heading(grasp.side, point.tolist()))
            orientation = Orientation(tuple(level[:, 1]), tuple(-level[:, 0]))
        goal = posture_at(self._space, grasp.side, start, centre, point, orientation)
        with self._space.loaded(grasp.side, grasp.pose, shape), naming(point):
            legs = self._carriers[grasp.side].carry(grasp.holding, start, goal)
        return _with(grip.thing, grasp.side, legs)

    def withdraw(self, side: Side, joints: Joints) -> MotionPlan:
        self._space.set(joints)
        fingers = tuple(hand.motors(joints, side))
        return MotionPlan(
            side, tuple(self._carriers[side].withdraw(ARMS[side].pick(joints), fingers))
        )

    def _deliver(self, grip: Grip, start: Array, destination: Destination | None) -> Delivery:
        grasp, carrier = grip.grasp, self._carriers[grip.grasp.side]

        def plan(goal: Array, touching: Sequence[Obstacle] = ()) -> MotionPlan:
            return _with(
                grip.thing, grasp.side, carrier.carry(grasp.holding, start, goal, touching)
            )

        if not destination:
            self._check_hangs_free(grip)
            with self._space.loaded(grasp.side, grasp.pose, grasp.held):
                return Delivery(plan(np.array(CARRYING[grasp.side])), grip.thing)
        touching = (
            self._pile(str(destination.by.id)) if destination.by and destination.where else []
        )
        refusals: list[SkillError] = []
        for place in itertools.islice(self._places(grip, destination), _TRIES):
            pose = grasp.pose.moved_with(grasp.held, place).raised(_ABOVE)
            try:
                goal = carrier.posture(pose)
                for fingers in (CUPPED, grasp.holding):
                    carrier.stand(goal, fingers, [] if destination.piles else touching)
                with self._space.loaded(grasp.side, grasp.pose, grasp.held):
                    thing = grip.thing.put(place, destination.where)
                    return Delivery(plan(goal, touching), thing, destination)
            except SkillError as refusal:
                refusals.append(refusal)
            if sum(isinstance(each, OutOfReachError) for each in refusals) >= _UNREACHED:
                break
        deed = f"put the {grip.thing.name} {destination.words}"
        if blocked := next((each for each in refusals if isinstance(each, ObstructedError)), None):
            raise NoPlaceError(str(ObstructedError(blocked.obstacle, deed)))
        raise NoPlaceError(
            f"I cannot reach far enough to {deed}." if refusals else f"There is no room to {deed}."
        )

    def _check_hangs_free(self, grip: Grip) -> None:
        """A tall thing would stand on the table, where the hand waits with it."""
        side = grip.grasp.side
        self._space.set_group(ARMS[side], np.array(CARRYING[side]))
        if grip.shape_in(self._space).bottom < TABLE_Z + _HANGING:
            raise NoPlaceError(f"The {grip.thing.name} is too tall for me to hold up.")

    def _places(self, grip: Grip, destination: Destination) -> Iterator[Shape]:
        """The best places first, each with the thing turned in the ways that suit the arm."""
        shape, grasp = grip.grasp.held, grip.grasp
        others = [each for each in self._objects if each.id != grip.thing.id]
        first = next(iter(destination.places(shape)), shape)
        easy = easy_heading(grasp.side, first.centre) - grasp.pose.heading
        turns = [math.remainder(easy + off, math.tau) for off in _HEADINGS]
        if abs(turns[0]) < max(_HEADINGS):
            turns.insert(0, 0.0)
        lists = [
            itertools.islice(
                free_places(destination, shape.resting_at(0, 0, 0, turn), others), _PLACES
            )
            for turn in turns
        ]
        return (place for row in itertools.zip_longest(*lists) for place in row if place)

    def _pile(self, support: str) -> list[Obstacle]:
        """A container or base, and what lies in or on it."""
        return [snug_box(t) for t in self._objects if support and support in (str(t.id), t.support)]


def _with(thing: TableObject, side: Side, legs: Sequence[Leg]) -> MotionPlan:
    return MotionPlan(side, tuple(legs), (thing.solid.centre,), max(thing.solid.size) / 2)


def _reason(refusals: Sequence[SkillError], target: TableObject) -> SkillError:
    """The refusal of the attempt that came furthest."""
    for refusal in refusals:
        if isinstance(refusal, NoPlaceError):
            return refusal
    for refusal in refusals:
        if isinstance(refusal, ObstructedError):
            return ObstructedError(refusal.obstacle, f"get my fingers around the {target.name}")
    return SkillError(f"The {target.name} is out of my reach.")
