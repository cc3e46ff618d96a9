"""Checks on the place in a plan that puts a thing somewhere."""

from collections.abc import Sequence

from nicol_chat.reply.parser import Tag
from nicol_chat.scene.names import named
from nicol_chat.scene.selector import USER
from nicol_chat.understanding.asides import TABLE
from nicol_chat.understanding.encoder import Reading
from nicol_chat.understanding.plan import Plan, arguments_of, step
from nicol_core.scene import TableObject

PUT, RELEASE, RESTORE = "put", "release", "restore"


def with_an_object_as_place(deed: Tag, objects: Sequence[TableObject]) -> Tag:
    """`put` takes only an object as its place, so the user and the table need other steps."""
    target, *place = arguments_of(deed)
    if deed.name != PUT or place[-1:] not in ([USER], [TABLE]) or named(place[-1], objects):
        return deed
    if place[-1] == USER:
        return step("give", target)
    things = named(target, objects)
    if supports := [each for thing in things for each in objects if str(each.id) == thing.support]:
        return step(PUT, f"{target}, next_to, {supports[0].full_name}")
    holds_another = any(each.held and each not in things for each in objects)
    return deed if holds_another else step(RELEASE)


def puts_at_made_up_place(plan: Plan, reading: Reading, objects: Sequence[TableObject]) -> bool:
    """The place is no object, although the user has named nothing that is missing."""
    if [each.name for each in plan.steps] != [PUT]:
        return False
    anchor = arguments_of(plan.steps[0])[-1]
    if "[" in anchor or named(anchor, objects):
        return False
    return all(named(name, objects) for name in without_table(reading.names))


def puts_at_unnamed_place(plan: Plan, reading: Reading, objects: Sequence[TableObject]) -> bool:
    """The user has named no object but the one that is to be moved."""
    if [each.name for each in plan.steps] != [PUT] or "[" in plan.steps[0].arguments:
        return False
    moved = named(arguments_of(plan.steps[0])[0], objects)
    return all(named(name, objects) == moved for name in without_table(reading.names))


def only_takes_out(plan: Plan, reading: Reading, objects: Sequence[TableObject]) -> bool:
    """It takes out of a container all that lies there, or else just what the user has named."""
    taken = [thing for deed in plan.steps if (thing := _taken_out_by(deed, objects))]
    fitting = [named(name, objects) for name in without_table(reading.names)]
    if not (taken and len(taken) == len(plan.steps) and all(fitting)):
        return False
    containers = {thing.container for thing in taken}
    spoken_of = {t for things in fitting for t in things if str(t.id) not in containers}
    return set(taken) == (spoken_of or {t for t in objects if t.container in containers})


def _taken_out_by(deed: Tag, objects: Sequence[TableObject]) -> TableObject | None:
    target, *place = arguments_of(deed)
    things = named(target, objects)
    if len(things) != 1 or not things[0].container:
        return None
    if deed.name == PUT and place[:1] == ["next_to"]:
        anchors = [str(each.id) for each in named(place[-1], objects)]
        return things[0] if anchors == [things[0].container] else None
    return things[0] if deed.name == RESTORE else None


def without_table(names: Sequence[str]) -> list[str]:
    return [name for name in names if name.casefold() != TABLE]
