"""What the avatar sees, as text: the nearest things in clusters, and the rest in groups."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from nicol_chat.scene.graph import Viewpoint, dbscan
from nicol_core.scene import TableObject
from nicol_core.view import PLACE, AvatarView

BUDGET = 250  # tokens; the default model reads about 20 a second

_STATES = ("on", "scale", "facing")
_UNSAID = ("colour", "group", "naming", "kind", "fixed", "front", "top", "in", "held", *_STATES)
_BEARINGS = ("ahead", "ahead left", "left", "behind left", "behind")
_NEIGHBOURS = 0.5  # m between centres
_MOST_LISTED, _MOST_PLACES, _MOST_GROUPS = 16, 4, 5
_LONGEST = 160  # characters of what is said of one thing


def attribute(thing: TableObject, key: str) -> str:
    prefix = f"{key}: "
    return next((e.removeprefix(prefix) for e in thing.attributes if e.startswith(prefix)), "")


def is_place(thing: TableObject) -> bool:
    return PLACE in thing.attributes


def is_fixed(thing: TableObject) -> bool:
    """Whether it is part of the scenery, and cannot be taken."""
    return is_place(thing) or bool(attribute(thing, "fixed"))


def qualities(thing: TableObject) -> list[str]:
    """The attributes that it can be called by."""
    pairs = (each.rpartition(": ") for each in thing.attributes)
    return [
        *filter(None, [thing.colour]),
        *(value for key, _, value in pairs if key not in _UNSAID),
    ]


def called(thing: TableObject) -> str:
    """A thing's name for speech, such as `red cube`."""
    words = [word for each in qualities(thing) for word in each.split()]
    own = thing.name.casefold().split()
    return " ".join([*(word for word in dict.fromkeys(words) if word not in own), thing.name])


def without_ids(text: str, things: Iterable[TableObject]) -> str:
    """The text for the voice: `seat-12a` becomes `blue seat`, and is dropped if it stands in
    brackets.
    """
    for thing in things:
        identity = str(thing.id)
        if identity not in text or identity.isdecimal():  # A number may mean anything.
            continue
        text = text.replace(f" ({identity})", "")
        if not identity.replace(" ", "").isalpha():  # A plain word can be said as it is.
            parts = re.split(rf"(?<![\w-]){re.escape(identity)}(?![\w-])", text)
            text = called(thing).join(parts)
    return text


def viewpoint(view: AvatarView) -> Viewpoint:
    return Viewpoint("here", view.position, view.heading)


def distance(view: AvatarView, thing: TableObject) -> float:
    """The distance as seen from above, in m."""
    return math.dist(view.position[:2], thing.position[:2])


def bearing(view: AvatarView, thing: TableObject) -> float:
    """The direction in degrees to the left of straight ahead."""
    ahead, left, _ = viewpoint(view).sees(thing.position)
    return math.degrees(math.atan2(left, ahead))


def whereabouts(view: AvatarView, thing: TableObject) -> str:
    angle, metres = bearing(view, thing), distance(view, thing)
    side = _BEARINGS[round(abs(angle) / 45)].replace("left", "left" if angle > 0 else "right")
    return f"{round(metres, 1 if metres < 10 else 0):g} m {side}"


def entry(thing: TableObject, where: str = "") -> str:
    """A thing's id, and whatever that does not tell."""
    told = set(re.findall(r"[^\W_]+", str(thing.id).casefold()))
    names = [e for e in (*qualities(thing), thing.name) if not set(e.casefold().split()) <= told]
    on, scale, facing = (attribute(thing, key) for key in _STATES)
    details = [" ".join(names), on and f"on {on}", scale and f"scaled by {scale}", facing]
    details.append(thing.group and f"one of the {thing.group}")
    said = ", ".join(filter(None, [", ".join(filter(None, details))[:_LONGEST], where]))
    return f"{thing.id} ({said})" if said else str(thing.id)


def tokens_in(text: str) -> int:
    """An estimate that errs upwards, since the server's tokenizer is not known."""
    return len(re.findall(r"[A-Za-z]{1,5}|\s(?=\d)|[!-~]", text)) + sum(
        len(each.encode()) for each in text if not each.isascii()
    )


def scene_text(view: AvatarView, budget: int = BUDGET) -> str:
    """The most detailed text within `budget` tokens, or else the least detailed."""
    held = [each for each in view.objects if each.id == view.held]
    others = [each for each in view.objects if each.id != view.held]
    places = [each for each in others if is_place(each)]
    things = [each for each in others if not is_place(each)]
    nearest = heapq.nsmallest(_MOST_LISTED, things, key=lambda each: distance(view, each))
    near_places = heapq.nsmallest(_MOST_PLACES, places, key=lambda each: distance(view, each))
    kinds = Counter(each.group or each.name for each in things)
    text = ""
    for count in reversed(range(_MOST_LISTED + 1)):
        listed, named = nearest[:count], near_places[:count]
        rest = kinds - Counter(each.group or each.name for each in listed)
        sentences = [f"I see, left to right: {_clusters(view, listed)}."] if listed else []
        if rest:
            groups = [f"{name} ({n})" for name, n in rest.most_common(min(count, _MOST_GROUPS))]
            if 0 < len(groups) < len(rest):
                groups.append("others")
            opening = (
                f"{rest.total()} more further away" if listed else f"I see {len(things)} things"
            )
            sentences.append(f"{opening}: {', '.join(groups)}." if groups else f"{opening}.")
        sentences = sentences or ["I see no objects."]
        if named:
            sentences.append(f"Places: {', '.join(entry(p, whereabouts(view, p)) for p in named)}.")
        text = " ".join([*sentences, *(f"I hold {entry(each)}." for each in held)])
        if tokens_in(text) <= budget:
            break
    return text


def _clusters(view: AvatarView, things: Sequence[TableObject]) -> str:
    things = sorted(things, key=lambda each: (-round(bearing(view, each)), each.position[2]))
    told = []
    for indices in dbscan(np.array([each.position for each in things]), _NEIGHBOURS):
        members = [things[index] for index in indices]
        where = whereabouts(view, members[len(members) // 2])
        if members[1:]:
            told.append(f"{', '.join(map(entry, members))} close together, {where}")
        else:
            told.append(entry(members[0], where))
    return "; ".join(told)
