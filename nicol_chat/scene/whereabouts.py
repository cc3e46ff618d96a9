"""What the robot holds, and what lies in or on what, in words."""

from collections.abc import Sequence

from nicol_chat.scene.names import introduced, spoken
from nicol_chat.scene.resolve import Referents
from nicol_chat.scene.selector import Relation, parse_selector
from nicol_chat.wording import capitalised, listed
from nicol_core.scene import TableObject


def contents(support: TableObject, things: Sequence[TableObject]) -> list[TableObject]:
    return [each for each in things if each.support == str(support.id)]


def arrangement(things: Sequence[TableObject], about: Sequence[TableObject] = ()) -> list[str]:
    """A sentence for each thing, or each of `about`, that does not simply lie on the table."""
    names = dict(zip((str(each.id) for each in things), spoken(things), strict=True))
    sentences = []
    for thing in about or things:
        name = names[str(thing.id)]
        if thing.held:
            sentences.append(f"I am holding {name} in my {thing.held} hand.")
        elif thing.support in names:
            lies = "in" if thing.container else "on"
            sentences.append(f"{capitalised(name)} is {lies} {names[thing.support]}.")
    return sentences


def answer_about_place(scene: Referents, selector: str) -> str:
    """The answer to a selector for what is in the hand or in a container; else nothing."""
    parsed, things = parse_selector(selector), list(scene.labels)
    if not parsed or len(parsed.filters) != 1:
        return ""
    (wanted,) = parsed.filters
    if wanted.relation is Relation.HELD:
        held = [each for each in things if each.held]
        return f"I am holding {listed(introduced(held))}." if held else "My hands are empty."
    if (
        wanted.relation is not Relation.INSIDE
        or len(found := scene.matches(wanted.anchors[0])) != 1
    ):
        return ""
    container, inside = spoken(things)[things.index(found[0])], contents(found[0], things)
    if not inside:
        return f"I see no object in {container}."
    return (
        f"{capitalised(listed(introduced(inside)))} {'are' if inside[1:] else 'is'} in {container}."
    )
