"""Reads what is to stand on what. In the text, `#0` is the first thing named, `@1` a surface."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from nicol_chat.spatial.places import ORDINALS

MOST_SOLVED = 7  # things of which every order is tried

_REFERENCE = re.compile(
    r"[#@]\d+|\b(?:it|that|this|them|those|these|both|which|(?:the|your) (?:stack|tower|pile))\b"
)
_ON = re.compile(
    r"\b(?:on|onto|upon|atop|above|over)\b(?: to\b)?(?: (?:the )?top(?: of)?)?$|top of$"
)
_UNDER = re.compile(r"\b(?:under|underneath|beneath|below|supports?|supporting|carries|carrying)$")
_COVERED = re.compile(r"\b(?:cover|top|crown|cap|follow)\w* (?:#\d+|it|that)(?: \w+)? with #\d+")
_DOWNWARDS = re.compile(
    r"\b(?:from )?(?:the )?(?:top|highest|up) (?:to (?:the )?(?:bottom|lowest|base|down)|down\w*)\b"
    r"|\b(?:start|begin)\w* (?:at|from) the top\b|\bdescending\b|\bdownwards?\b|\btop bottom\b"
    r"|\btop first\b|(?<!second )(?<!third )\bfrom the top\b"
)
_UPWARDS = re.compile(
    r"\b(?:from )?(?:the )?(?:bottom|lowest|base|ground|down) (?:to (?:the )?(?:top|highest|up)"
    r"|up\w*)\b"
    r"|\b(?:start|begin)\w* (?:at|from) the (?:bottom|base)\b|\bascending\b"
    r"|\bbottom (?:top|first)\b"
    r"|(?<!second )(?<!third )\bfrom the bottom\b|\bon top of (?:each other|one another)\b"
)
_MARK = re.compile(
    rf"\b(?:(?P<rank>{'|'.join(ORDINALS[1:])})(?: (?:from|to) (?:the )?(?P<from>top|bottom|last))?"
    r"|(?:level|layer|position|row) (?P<level>[1-7])"
    r"|(?P<bottom>bottom\w*|base|foundation|lowest|ground|leave|stays?|remains)"
    r"|(?P<top>(?:very|at the) top|topmost|uppermost|highest|top :|peak)"
    r"|(?P<up>top|above|over|atop|crown\w*)|(?P<down>under\w*|below|beneath)"
    r"|(?P<middle>middle|between)|(?P<first>first|start\w*|begin\w*)"
    r"|(?P<last>last|finish\w*|end(?:ing)? with))\b"
)
_TAKING = re.compile(r"\b(?:take|grab|pick|lift|fetch|hold|grasp|get|select|bring|want|need)\w*")
_PUTTING = re.compile(
    r"\b(?:put|place|set|stack|drop|lay|add|pile|release|let go|move|position)\w*"
)


@dataclass
class Layout:
    pairs: list[tuple[int, int]] = field(default_factory=list)  # the first directly on the second
    marks: list[tuple[int, str]] = field(default_factory=list)  # such as "bottom", or "2" from it
    between: list[tuple[int, int, int]] = field(default_factory=list)
    named: list[int] = field(default_factory=list)  # what can be moved, in the order of the words
    surfaces: set[int] = field(default_factory=set)
    taken: int | None = None  # in the end
    downwards: bool | None = None  # if the words say which way their list runs


def read_layout(text: str, subject: int | None) -> Layout:
    """`subject` is what "it" means at first."""
    layout = Layout(downwards=True if _DOWNWARDS.search(text) else None)
    if re.search(r"bottom|base|ground|ascending", "".join(_UPWARDS.findall(text))):
        layout.downwards = False
    text = _UPWARDS.sub("", _DOWNWARDS.sub("", text))
    text = re.sub(
        r"\bin (?:that|this|the following|the) (?:\w+ )?order\b|\b(?:so|such) that\b", "", text
    )
    text = re.sub(
        r"((?:^|, |then |and )(?:on|onto|above|under|below)(?: top of)? (?:#\d+|that|it)) ,",
        r"\1",
        text,
    )
    last = subject
    for piece in re.split(r"[.,;!?]| (?:and|then|followed by|while|but|before)\b", text):
        parts = [piece] if _COVERED.search(piece) else re.split(r"(?<=\w) with (?=#)", piece)
        for part in parts if "#" in parts[0] or _REFERENCE.search(parts[0]) else [piece]:
            subject, last = _read_piece(part.strip(), layout, subject, last)
    return layout


def _read_piece(
    piece: str, layout: Layout, subject: int | None, last: int | None
) -> tuple[int | None, int | None]:
    """Returns what "it" and "which" mean afterwards."""
    found = list(_REFERENCE.finditer(piece))
    found = [
        m
        for m in found
        if m[0][0] in "#@" or not piece[m.end() :].startswith((" #", " @")) or _is_object(piece, m)
    ]
    ids = [int(m[0][1:]) if m[0][0] in "#@" else None for m in found]
    things = [i for m, i in zip(found, ids, strict=True) if m[0][0] == "#" and i is not None]
    layout.surfaces |= {
        i for m, i in zip(found, ids, strict=True) if m[0][0] == "@" and i is not None
    }
    layout.named += [each for each in dict.fromkeys(things) if each not in layout.named]
    if len(things) == 3 and "between" in piece:
        layout.between.append((things[0], things[1], things[2]))
        return things[0], things[-1]
    if _COVERED.search(piece):
        _relate(layout, things[-1], things[0] if things[1:] else None, "up")
        return things[-1], things[-1]
    gaps = [
        piece[a.end() if a else 0 : b.start()].strip()
        for a, b in zip([None, *found], found, strict=False)
    ]
    relations = ["up" if _ON.search(gap) else "down" if _UNDER.search(gap) else "" for gap in gaps]
    related = False
    for index, relation in enumerate(relations):
        surface = ids[index] in layout.surfaces
        if not (relation or (surface and re.search(r"\b(?:to|of)$", gaps[index]))):
            continue
        if index and (ids[index - 1] is not None or not things[1:]):
            moved = ids[index - 1]
            moved = (
                moved if moved is not None else last if found[index - 1][0] == "which" else subject
            )
        else:  # "On red goes blue", or "place on red"
            moved = next((each for each in ids[index + 1 :] if each is not None), subject)
        if moved is not None and moved not in layout.surfaces:
            _relate(layout, moved, ids[index], relation or "up")
            subject, related = moved, True
    if related and layout.pairs and re.search(r"\b(?:bottom|base)\b", piece):
        layout.marks.append((layout.pairs[-1][1], "bottom"))
    if related:
        listed = [each for each in things if not any(each in pair for pair in layout.pairs)]
        layout.marks += [(each, "next") for each in listed]
    else:
        _read_marks(piece, layout, things or ([] if subject is None else [subject]), bool(things))
        subject = things[-1] if things else subject
    return subject, things[-1] if things else last


def _is_object(piece: str, pronoun: re.Match[str]) -> bool:
    """As in "on that #1", where it is no determiner."""
    before = piece[: pronoun.start()].strip()
    return bool(_ON.search(before) or _UNDER.search(before))


def _relate(layout: Layout, moved: int, other: int | None, relation: str) -> None:
    layout.taken = None
    layout.named += [moved] * (moved not in layout.named)
    if other is None:
        layout.marks.append((moved, relation))
    elif other != moved:
        layout.pairs.append((moved, other) if relation == "up" else (other, moved))


def _read_marks(piece: str, layout: Layout, things: list[int], named: bool) -> None:
    if not named and not (_PUTTING.search(piece) or _REFERENCE.search(piece)):
        return  # "1 is the lowest"
    marks = list(_MARK.finditer(re.sub(r"^first\b(?=.*\b(?:take|pick|grab))", "", piece)))
    spots = [m.start() for m in re.finditer(r"#\d+", piece)] or [0]
    leading = bool(marks) and marks[0].start() < spots[0] and marks[-1].start() < spots[-1]
    marked = set()
    for mark in marks if things else ():
        before = sum(spot < mark.start() for spot in spots)
        thing = things[min(before, len(things) - 1) if leading else max(before - 1, 0)]
        kind = mark.lastgroup or ""
        if mark["rank"]:
            rank = ORDINALS.index(mark["rank"])
            kind = {"bottom": f"{rank}", None: f"n{rank}"}.get(mark["from"], f"{-1 - rank}")
        elif mark["level"]:
            kind = f"{int(mark['level']) - 1}"
        layout.marks.append((thing, kind))
        layout.named += [thing] * (thing not in layout.named)
        layout.taken = None
        marked.add(thing)
    for thing in (each for each in things if each not in marked):
        if _TAKING.search(piece) and not _PUTTING.search(piece) and not things[1:]:
            layout.taken = thing
        elif named or _PUTTING.search(piece):
            layout.named += [thing] * (thing not in layout.named)
            layout.marks.append((thing, "next"))
            layout.taken = None


def solve(layout: Layout, unnamed: Sequence[int] = ()) -> list[int] | None:
    """The tower from the bottom up that fits best, or None if the words contradict each other."""
    things = [*layout.named, *unnamed]
    if len(things) > MOST_SOLVED:
        return things[::-1] if layout.downwards else things
    directions = [False, True] if layout.downwards is None else [layout.downwards]
    options = ((tower, down) for down in directions for tower in itertools.permutations(things))
    tower, down = min(options, key=lambda option: _cost(layout, *option))
    return list(tower) if _cost(layout, tower, down) < 100 else None


def _cost(layout: Layout, tower: Sequence[int], downwards: bool) -> float:
    """100 for each broken statement, and less for what the order of the words only suggests."""
    level, top = {thing: index for index, thing in enumerate(tower)}, len(tower) - 1
    pairs = [(a, b) for a, b in layout.pairs if b in level]
    cost = 0.5 * downwards + 100 * sum(level[a] != level[b] + 1 for a, b in pairs)
    cost += 20 * sum(level[a] != 0 for a, b in layout.pairs if b not in level)
    for middle, one, other in layout.between:
        cost += 100 * ((level[one] - level[middle]) * (level[other] - level[middle]) > 0)
    has_middle = bool(layout.between) or any(kind == "middle" for _, kind in layout.marks)
    for thing, kind in layout.marks:
        if thing not in level:
            continue
        at, listed = level[thing], top - level[thing] if downwards else level[thing]
        earlier = [level[each] for each in layout.named[: layout.named.index(thing)]]
        if kind == "up" and (has_middle or not earlier):
            kind = "top"
        broken = {
            "bottom": 100 * (at != 0),
            "top": 100 * (at != top),
            "up": 30 * any(at < each for each in earlier),
            "down": 30 * (any(at > each for each in earlier) if earlier else at != 0),
            "middle": 30 * (at in (0, top)),
            "first": 10 * (listed != 0),
            "last": 10 * (listed != top),
            "next": 0,
        }
        if kind in broken:
            cost += broken[kind]
        elif kind.startswith("n"):
            cost += 30 * (listed != int(kind[1:]))
        else:
            cost += 100 * (at != int(kind) % len(tower))
    for one, other in itertools.combinations(layout.named, 2):
        if (one, other) not in pairs and (other, one) not in pairs:
            cost += (level[one] > level[other]) != downwards
    return cost
