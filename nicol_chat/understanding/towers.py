"""A second reading of an order for a tower: the model lists the facts, and code finds the order.

A small model copies "red is just below green" reliably, but often fails to sort four such facts.
"""

import itertools
from collections.abc import Sequence

from nicol_chat.scene.names import named
from nicol_chat.scene.view import called, is_fixed
from nicol_chat.understanding.asides import LONGEST_QUOTED, Asides
from nicol_chat.understanding.plan import Plan, one_of, step
from nicol_core.scene import TableObject

_BEYOND_REVIEW = 0.8  # the plan's chance
_MOST_THINGS = 6  # Every order of them is tried.
_BUILDING = {"stack", "put", "TakeObject", "PlaceObject", "count", "cannot"}
_REST = "rest"  # the fact that the things which are not named belong in the tower too


async def reviewed_tower(
    plan: Plan, text: str, things: Sequence[TableObject], asides: Asides
) -> Plan:
    """Replaces an unsure plan for a tower, if exactly one order fits the facts.

    `things` are in view, from left to right.
    """
    movable = [thing for thing in things if not is_fixed(thing)]
    names = [called(thing) for thing in movable]
    distinct = 2 < len(set(names)) == len(names) <= _MOST_THINGS
    unsure = plan.chance < _BEYOND_REVIEW and len(text) <= LONGEST_QUOTED
    if not (unsure and distinct and {each.name for each in plan.steps} <= _BUILDING):
        return plan
    if not _builds_tower(plan, movable) and await asides.asks_for(text, "build a tower") < 0.5:
        return plan
    facts = await asides.tower_facts(text, names, _grammar(names))
    orders = fitting_orders(facts.split("; "), names)
    if len(orders) != 1:
        return plan
    return Plan((step("stack", ", ".join(["bottom first", *orders[0]])),), plan.chance)


def fitting_orders(facts: Sequence[str], names: Sequence[str]) -> list[tuple[str, ...]]:
    """The towers, bottom first, of which all the facts are true."""
    stated = set(facts) - {_REST}
    sizes = [len(names)] if _REST in facts else range(2, len(names) + 1)
    for size in sizes:  # The smallest tower that fits holds only what was named.
        towers = itertools.permutations(names, size)
        if orders := [tower for tower in towers if stated <= _facts_of(tower)]:
            return orders
    return []


def _facts_of(tower: Sequence[str]) -> set[str]:
    facts = {f"{tower[0]} lowest", f"{tower[-1]} highest"}
    for lower, upper in itertools.pairwise(tower):
        facts |= {f"{upper} on {lower}", f"{lower} under {upper}"}
    return facts | {f"{upper} above {lower}" for lower, upper in itertools.combinations(tower, 2)}


def _builds_tower(plan: Plan, movable: Sequence[TableObject]) -> bool:
    """Whether it has a `stack`, or places two things on movable ones."""
    supports = [
        each.arguments.rpartition(",")[2].strip()
        for each in plan.steps
        if each.name in ("put", "PlaceObject")
    ]
    stacked = sum(bool(named(support, movable)) for support in supports)
    return stacked >= 2 or any(each.name == "stack" for each in plan.steps)


def _grammar(names: Sequence[str]) -> str:
    name = one_of(names)
    place = f'" lowest" | " highest" | (" on " | " under " | " above ") {name}'
    fact = f'({name} ({place}) | "{_REST}")'
    return f'{fact} ("; " {fact}){{0,{len(names)}}}'
