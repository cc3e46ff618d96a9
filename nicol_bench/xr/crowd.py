"""How long the text of a scene with a thousand objects takes, and how long it is."""

import random
import statistics
import time

from nicol_avatar.scenes import parse_scene
from nicol_avatar.world import AvatarWorld
from nicol_chat.scene.view import scene_text, tokens_in

_KINDS = {"cube": "toys", "ball": "toys", "crate": "freight", "barrel": "freight", "vase": ""}
_COLOURS = ("red", "green", "blue", "yellow", "white")
_ROWS, _COLUMNS = 25, 40
_REPEATS = 21


def crowded_world() -> AvatarWorld:
    """A world of many things.

    All of it lies ahead, so the test for what is behind spares no ray.
    """
    chance, objects = random.Random(0), []
    for index in range(_ROWS * _COLUMNS):
        row, column = divmod(index, _COLUMNS)
        name = chance.choice(list(_KINDS))
        thing = {"name": name, "colour": chance.choice(_COLOURS), "size": chance.uniform(0.1, 0.4)}
        thing["at"] = [2 + 0.8 * row + chance.uniform(0, 0.3), 0.8 * (column - _COLUMNS / 2)]
        objects.append(thing | ({"group": _KINDS[name]} if _KINDS[name] else {}))
    return AvatarWorld(parse_scene({"version": 1, "objects": objects}))


def measure_crowd() -> dict[str, float]:
    world, seconds = crowded_world(), []
    for _ in range(_REPEATS):
        began = time.perf_counter()
        text = scene_text(view := world.view())
        seconds.append(time.perf_counter() - began)
    return {
        "objects": len(world.things),
        "visible": len(view.objects),
        "median_ms": round(1000 * statistics.median(seconds), 1),
        "slowest_ms": round(1000 * max(seconds), 1),
        "characters": len(text),
        "tokens": tokens_in(text),
    }
