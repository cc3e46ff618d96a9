"""Taking things and setting them down. The fingers check each step, and a look checks the end."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from nicol_actions.arms import places
from nicol_actions.arms.fetching import Delivery, Fetch
from nicol_actions.arms.grip import UNKNOWN, Grip
from nicol_actions.arms.mover import Mover, SlipError, find
from nicol_actions.arms.places import Destination
from nicol_actions.arms.player import lies_still
from nicol_core.scene import TableObject
from nicol_core.skills import HaltError, SkillError

# A destination for the thing, on the table as it is when the hand sets out.
Aim = Callable[[TableObject, list[TableObject]], Destination]

_PLACED = 0.05  # m from its place at which a thing may be seen; it rolls, and a look has an error
_STILL_THERE = 0.04  # m


class DroppedError(HaltError):
    """Both tries have failed."""


class MissError(SlipError):
    """The fingers have closed on nothing."""


@dataclass(frozen=True)
class Outcome:
    thing: TableObject  # where it is now
    slipped: bool


class Handler:
    def __init__(self, mover: Mover) -> None:
        self._mover, self._grips = mover, mover.grips

    async def move(self, target: TableObject, aim: Aim | None, notes: bool = True) -> Outcome:
        """Without an aim it stays in the hand. With `notes`, it can be put back later."""
        try:
            return Outcome(await self._try(target, aim, notes, lower=False), slipped=False)
        except SlipError as slip:
            missed, words = isinstance(slip, MissError), str(slip)
        try:
            return Outcome(await self._try(target, aim, False, lower=missed), slipped=True)
        except SlipError:
            await self._mover.come_to_rest()
            raise DroppedError(f"The {target.name} slipped from my fingers twice.") from None
        except SkillError as refusal:
            raise HaltError(f"{words} {refusal}") from None

    async def free_hand(self) -> Outcome | None:
        """Puts down what is held, where it was taken."""
        if not (grip := self._grips.felt()):
            return None
        thing = grip.thing
        return await self.move(thing, lambda _, table: places.former_place(thing, table, "down"))

    async def swap(self, one: TableObject, other: TableObject) -> None:
        """One waits beside its place meanwhile. A held thing's place is where it was taken."""
        if (grip := self._grips.felt()) and grip.thing.id == other.id:
            one, other = other, one
        held = grip.thing if grip and grip.thing.id == one.id else None
        first, second = held or await self._mover.locate(one), await self._mover.locate(other)
        both = [first.solid, second.solid]
        await self._mover.plan(lambda table: self._mover.planner.fetcher(table).fetch(second, None))
        await self.move(one, lambda *_: places.near(first.position, "aside", avoiding=both))
        for thing, place, notes in ((other, first, True), (one, second, False)):
            words = f"where the {place.name} was"
            outcome = await self.move(thing, partial(_to_place_of, place, words), notes)
            if not (place.support or lies_still(place, [replace(outcome.thing, id=place.id)])):
                raise HaltError(f"I could only put the {thing.name} near {words}.")

    async def let_go(self, grip: Grip) -> TableObject:
        """Opens the hand where it is. Somebody may be taking the thing, so nobody is in the way."""
        thing = self._grips.dropped(grip)
        self._grips.let_go(thing)
        self._mover.leave(thing)
        await self._mover.open_hand(grip.grasp.side)
        return thing

    async def _try(
        self, target: TableObject, aim: Aim | None, notes: bool, lower: bool, relays: bool = True
    ) -> TableObject:
        grip = self._grips.felt()
        if grip and grip.thing.id == target.id:
            thing = replace(grip.thing, name=target.name)
            return await self._bring(replace(grip, thing=thing), aim)
        await self.free_hand()
        target = await self._mover.locate(target)
        await self._mover.prepare(target.position)
        destination = aim(target, self._mover.things()) if aim else None
        fetch = await self._mover.plan(
            lambda table: self._mover.planner.fetcher(table, relays).fetch(
                target, destination, lower
            )
        )
        await self._take(fetch, notes)
        return await self._finish(fetch.delivery, aim)

    async def _bring(self, grip: Grip, aim: Aim | None) -> TableObject:
        """What is in the hand already."""
        mover = self._mover
        await mover.see_changes()
        if not aim:
            await mover.come_to_rest()
            return grip.thing
        destination, joints = aim(grip.thing, mover.things()), mover.body.joints()
        delivery = await mover.plan(
            lambda table: mover.planner.fetcher(table).deliver(grip, joints, destination)
        )
        return await self._finish(delivery, aim)

    async def _finish(self, delivery: Delivery, aim: Aim | None) -> TableObject:
        thing = await self._deliver(delivery)
        if delivery.destination is not places.MIDDLE:
            return thing
        try:
            return await self._try(thing, aim, notes=False, lower=False, relays=False)
        except HaltError:
            raise
        except SkillError as refusal:  # By itself, it would sound as if nothing had moved.
            moved = f"I have set the {thing.name} down in the middle, for my other hand."
            raise SkillError(f"{moved} {refusal}") from None

    async def _take(self, fetch: Fetch, notes: bool) -> None:
        mover, grip = self._mover, fetch.grip
        await mover.play(fetch.reach, grip.thing)
        mover.table_in_doubt = True
        if notes:
            self._grips.note_origin(grip.thing)
        self._grips.take(grip)
        await mover.play(fetch.close)
        if not (mover.body.dry_run or grip.is_felt(mover.body.joints())):
            mover.leave(grip.thing)
            raise MissError(f"My fingers closed beside the {grip.thing.name}.")
        self._grips.take(replace(grip, lifted=True))

    async def _deliver(self, delivery: Delivery) -> TableObject:
        mover, thing, destination = self._mover, delivery.thing, delivery.destination
        before, carried = mover.things(), self._grips.grip
        assert carried
        mover.glance(thing.position)
        await mover.play(delivery.plan)
        if not (grip := self._grips.felt()):
            raise mover.slip(carried)
        if not destination:
            mover.own_up()
            await self._check_gone(thing, before)
            return thing
        if destination.aloft:
            self._grips.take(replace(grip, offered=True))
            mover.own_up()
            return thing
        self._grips.let_go(thing)
        mover.leave(thing)
        await mover.open_hand(grip.grasp.side)
        mover.glance(thing.position)
        await mover.come_to_rest()
        mover.own_up()
        return await self._check_placed(thing, destination)

    async def _check_gone(self, thing: TableObject, before: list[TableObject]) -> None:
        """Fingers also feel each other, or a part that has come off."""
        known = {each.id for each in before if each.id != thing.id}
        unsure = f"My fingers feel the {thing.name}, but I cannot get a look at the table."
        for seen in await self._look(unsure):
            there = math.dist(seen.position[:2], thing.position[:2]) < _STILL_THERE
            if there and not seen.held and seen.id not in known and seen.name == thing.name:
                raise HaltError(
                    f"My fingers feel something, but the {thing.name} still lies there."
                )
        if not self._grips.felt():
            raise SlipError(f"The {thing.name} slipped from my fingers.")

    async def _check_placed(self, thing: TableObject, destination: Destination) -> TableObject:
        lost = f"I let go of the {thing.name}, but I cannot see where it went."
        table = await self._look(lost)
        try:
            seen = find(thing, table, lost)
        except SkillError:
            if thing.id == UNKNOWN:  # Sight has never known it.
                return thing
            raise HaltError(lost) from None
        if thing.support:
            placed = seen.support == thing.support
        else:
            placed = math.dist(seen.solid.centre[:2], thing.position[:2]) < _PLACED
        if not placed:
            raise HaltError(
                f"I put the {thing.name} {destination.words}, but it did not stay there."
            )
        return seen

    async def _look(self, otherwise: str) -> list[TableObject]:
        try:
            return await self._mover.look(otherwise)
        except SkillError:
            raise HaltError(otherwise) from None  # It may have worked, so there is no second try.


def _to_place_of(
    origin: TableObject, words: str, _: TableObject, table: list[TableObject]
) -> Destination:
    return places.former_place(origin, table, words)
