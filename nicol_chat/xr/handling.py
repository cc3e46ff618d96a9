"""Orders to take things, to put them down and to stack them."""

import itertools
import re
from collections.abc import Sequence

from nicol_chat.language.words import COLOURS
from nicol_chat.spatial.view import attribute, bearing, called
from nicol_chat.xr.names import Mention, Names
from nicol_chat.xr.sights import Sights, adjustable, movable
from nicol_chat.xr.step import Plan, UnclearError, action
from nicol_chat.xr.towers import Layout, read_layout, solve
from nicol_chat.xr.verbs import TAKING
from nicol_core.scene import TableObject
from nicol_core.skills import SkillError

_AGAIN = re.compile(r"(?:that|this|the same|the previous|the (?:top|bottom|first)) \w+$")
_BESIDE = re.compile(r"\b(?:next to|beside|behind|in front of|(?:left|right) of|near) #")
_BY_RULE = re.compile(r"left to right|right to left|alphabet")
_WHICH_ORDER = "In which order should they stand, from the bottom to the top?"
_FLOOR = TableObject("floor", "floor", (0.0, 0.0, 0.0), attributes=("fixed: yes",))


async def handle(text: str, names: Names, shaped_next: bool = False) -> Plan:
    sights = names.sights
    taken = re.fullmatch(rf"(?:{TAKING}|get)(?: up| hold of)? ([^,]+)", text)
    if shaped_next and taken and not re.search(r"\b(?:on|onto|off)\b", text):
        # "Take the aircraft and turn it" only says what is to be turned.
        sights.recent = await names.find(taken[1], adjustable)
        return
    things: list[TableObject] = []
    marked, kin = await _marked(text, names, things)
    subject = sights.held or sights.recent
    if subject and not re.match(r"[^#]*\b(?:it|that|this|down|drop|release|on #)", marked):
        subject = None
    if _BESIDE.search(marked):
        raise SkillError("I can put a thing only on another, or on the floor.")
    layout = read_layout(marked, _number(subject, things) if subject else None)
    unnamed = [thing for thing in kin if all(thing.id != each.id for each in things)]
    by_rule = not layout.named or (not layout.named[2:] and _BY_RULE.search(text))
    if by_rule and kin[1:] and re.search(r"\b(?:stack|tower|pile|top)", text):
        steps = _stack(_sorted(text, kin, sights, bool(layout.downwards)), sights)
    elif layout.named[1:] and (layout.marks or layout.between) and not _on_surface(layout):
        steps = _stack(_tower(layout, things, unnamed), sights)
    elif layout.pairs:
        steps = _put_all(_pairs(layout, things), sights)
    elif layout.named and layout.taken is None:
        steps = _put_down(things[layout.named[-1]], text, layout, sights)
    elif layout.taken is None:
        steps = _take_only(text, names)
    else:
        steps = None
    if steps:
        async for step in steps:
            yield step
    if layout.taken is not None:
        async for step in _take(things[layout.taken], sights):
            yield step


async def _marked(
    text: str, names: Names, things: list[TableObject]
) -> tuple[str, list[TableObject]]:
    """The text with numbers for the things that it names, and those that a plural covers."""
    words, kin, open_ = text.split(), [], []
    resolved: list[tuple[Mention, TableObject | None]] = []
    for mention in names.mentions(text):
        if mention.plural and mention.things[1:]:
            kin = [thing for thing in mention.things if movable(thing)]
            resolved.append((mention, None))
        elif mention.things[1:] and (_AGAIN.match(mention.phrase) or _is_rest(words, mention)):
            open_.append(mention)
        elif (
            mention.things[1:]
            and re.match(r"(?:each|every|an?) |\w+$", mention.phrase)
            and re.search(r"#|order|tower|stack", text)
        ):
            resolved.append((mention, None))  # "a cube tower", "each cube"
        else:
            resolved.append((mention, await names.one(mention, movable)))
    named = {thing.id for _, thing in resolved if thing}
    edits = [(m.start, m.end, thing) for m, thing in resolved]
    for mention in open_:
        left = [thing for thing in mention.things if thing.id not in named]
        if len(left) == 1 and _is_rest(words, mention):
            edits.append((mention.start, mention.end, left[0]))
        elif _AGAIN.match(mention.phrase) and (named or names.sights.recent):
            words[mention.start : mention.end] = ["it"] + [""] * (mention.end - mention.start - 1)
        else:
            edits.append((mention.start, mention.end, await names.one(mention, movable)))
    for start, end, thing in sorted(edits, key=lambda edit: edit[0]):
        mark = f"{'#' if movable(thing) else '@'}{_number(thing, things)}" if thing else "things"
        if words[start] in ("that", "this") and end - start == 2 and words[end - 1] in COLOURS:
            mark = f"that {mark}"  # "and below that red"
        words[start:end] = [mark] + [""] * (end - start - 1)
    marked = " ".join(filter(None, words))
    if re.search(r"\b(?:on|onto|to) the (?:floor|ground)\b", marked) and marked.count("#") < 2:
        marked = re.sub(r"the (?:floor|ground)\b", f"@{_number(_FLOOR, things)}", marked)
    siblings = {thing.name for thing in things if movable(thing)}
    if not kin and re.search(r"\b(?:all|remaining|other|rest|last one|them|tower)\b", marked):
        kin = [
            t for t in names.sights.view.objects if movable(t) and t.name in (siblings or {t.name})
        ]
    left = [thing for thing in kin if thing.id not in {each.id for each in things}]
    if len(left) == 1 and (rest := re.search(r"the (?:remaining|other|last) (?:one|\w+)", marked)):
        marked = marked.replace(rest[0], f"#{_number(left[0], things)}", 1)
    return marked, kin


def _is_rest(words: Sequence[str], mention: Mention) -> bool:
    near = words[max(mention.start - 2, 0) : mention.end]
    return bool({"remaining", "other", "last", "final", "leftover"} & set(near))


def _number(thing: TableObject, things: list[TableObject]) -> int:
    ids = [each.id for each in things]
    things += [thing] * (thing.id not in ids)
    return [*ids, thing.id].index(thing.id)


def _on_surface(layout: Layout) -> bool:
    """ "Put red and blue on the table" is no tower."""
    listed = all(kind == "next" for _, kind in layout.marks) and layout.downwards is None
    return listed and [a for a, b in layout.pairs if b in layout.surfaces] == layout.named[-1:]


def _pairs(layout: Layout, things: list[TableObject]) -> list[tuple[TableObject, TableObject]]:
    """What is put on something that is moved later waits for that, or it would fall."""
    pairs = [(each, layout.pairs[-1][1]) for each, _ in layout.marks] + layout.pairs
    pairs = list(dict.fromkeys(pairs))
    ordered: list[tuple[int, int]] = []
    while pairs:
        once = len({a for a, _ in pairs}) == len(pairs)
        ready = (pair for pair in pairs if not once or all(pair[1] != a for a, _ in pairs))
        ordered.append(next(ready, pairs[0]))
        pairs.remove(ordered[-1])
    return [(things[a], things[b]) for a, b in ordered]


def _tower(
    layout: Layout, things: list[TableObject], unnamed: list[TableObject]
) -> list[TableObject]:
    listed = [thing for thing, kind in layout.marks if kind == "next"]
    if layout.pairs[:1] == layout.pairs[-1:] != [] and layout.named == [*listed, *layout.pairs[0]]:
        # "Red, blue and green on yellow"
        layout.marks.append((layout.pairs.pop()[1], "bottom"))
        layout.named.insert(0, layout.named.pop())
    # Only one that is left out has a place of its own.
    tower = solve(layout, [_number(thing, things) for thing in unnamed if not unnamed[1:]])
    placed = {kind for _, kind in layout.marks}
    if tower is None or (unnamed[1:] and {"top", "bottom"} <= placed):
        raise UnclearError(_WHICH_ORDER, "order")
    return [things[each] for each in tower]


def _sorted(
    text: str, things: list[TableObject], sights: Sights, downwards: bool
) -> list[TableObject]:
    things = sorted(things, key=lambda thing: -bearing(sights.view, thing))
    if "alphabet" in text:
        things.sort(key=called, reverse="reverse" in text)
    elif re.search(r"right to left|^(?!.*left to right).*rightmost", text):
        things.reverse()
    elif not re.search(r"left to right|leftmost|\bany\b|not matter|you (?:like|want|choose)", text):
        raise UnclearError(_WHICH_ORDER, "order")
    return things[::-1] if downwards else things


async def _stack(tower: Sequence[TableObject], sights: Sights) -> Plan:
    ids = {thing.id for thing in tower}
    if tower[0].id == sights.view.held or attribute(sights.current(tower[0]), "on") in ids:
        async for step in _put(tower[0], _surface(tower[0], sights), sights):
            yield step
    for support, thing in itertools.pairwise(tower):
        # What is in the way is lifted from below, and the rest drops after it.
        while wrong := [each for each in sights.riders(support) if each.id != thing.id]:
            async for step in _put(wrong[0], _surface(support, sights), sights):
                yield step
        async for step in _put(thing, support, sights):
            yield step


async def _put_all(pairs: Sequence[tuple[TableObject, TableObject]], sights: Sights) -> Plan:
    for thing, support in pairs:
        async for step in _put(thing, support, sights):
            yield step


async def _put_down(thing: TableObject, text: str, layout: Layout, sights: Sights) -> Plan:
    """No place is named."""
    others = [t for t in sights.view.objects if movable(t) and t.id != thing.id]
    stacked = [t for t in others if (below := sights.support(t)) and movable(below)]
    if stacked and any(kind in ("up", "top") for _, kind in layout.marks):
        support = max(stacked, key=lambda each: each.position[2])
    elif re.search(r"\b(?:down|drop|release|let go|back)\b", text):
        support = _surface(thing, sights)
    else:
        raise UnclearError(f"Where should I put the {called(thing)}?")
    async for step in _put(thing, support, sights):
        yield step


async def _take_only(text: str, names: Names) -> Plan:
    """No word of it is known for a thing that can be carried."""
    if re.search(r"\b(?:put|place|drop|release|let go|set)\b (?:it|that|down|on)|^drop$", text):
        raise SkillError("I hold nothing.")
    phrase = re.sub(
        r".*?\b(?:take|grab|pick|lift|fetch|hold|get|put|place|move)\w*(?: up| me)? ?",
        "",
        text,
        count=1,
    )
    thing = await names.find(phrase, movable)
    async for step in _take(thing, names.sights):
        yield step
    if target := re.search(r"\b(?:on top of|onto|on) (.+)", text):
        async for step in _put(thing, await names.find(target[1]), names.sights):
            yield step


async def _put(thing: TableObject, support: TableObject, sights: Sights) -> Plan:
    if attribute(sights.current(thing), "on") != support.id:
        async for step in _take(thing, sights):
            yield step
        yield action("PlaceObject", support)
    sights.recent = thing


async def _take(thing: TableObject, sights: Sights) -> Plan:
    sights.recent = thing
    if not movable(thing):
        raise SkillError(f"I cannot take the {called(thing)}.")
    if (held := sights.held) and held.id != thing.id:
        yield action("PlaceObject", _surface(held, sights), thought="I need a free hand first.")
    if sights.view.held != thing.id:
        yield action("TakeObject", thing)


def _surface(thing: TableObject, sights: Sights) -> TableObject:
    """What its stack stands on."""
    passed = {thing.id}
    while (below := sights.support(thing)) and movable(below) and below.id not in passed:
        thing = below
        passed.add(thing.id)
    return below if below and not movable(below) else _FLOOR
