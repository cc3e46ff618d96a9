"""A map of where on the table the planner can give and point, with the trials drawn in."""

import contextlib
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from tqdm import tqdm

from nicol_actions.arms.planner import MotionPlanner
from nicol_bench.motion.tables import GIVE_AREA, POINT_AREA
from nicol_core.scene import TABLE_Z, TableObject
from nicol_core.skills import SkillError

Cells = dict[str, set[tuple[float, float]]]  # for each skill, the centres of those in reach

_CELL = 0.05  # m
_SCALE, _MARGIN, _HEADING = 380, 30, 40  # px for a metre, and px
_FRUIT = 0.07  # m
_AREAS = {"give": GIVE_AREA, "point": POINT_AREA}
_FREE, _GOOD, _BAD, _INK = "#cfe8d5", "#1b7a3d", "#d22c2c", "#30343b"


def reachable(planner: MotionPlanner) -> Cells:
    """The cells that the arms reach, for a lone fruit."""
    cells: Cells = {"give": set(), "point": set()}
    places = list(
        itertools.product(*(np.arange(a + _CELL / 2, 1, _CELL).tolist() for a in (0, -1)))
    )
    for x, y in tqdm(places, "Reach", mininterval=5):
        fruit = TableObject("", "fruit", (x, y, TABLE_Z + _FRUIT / 2), (_FRUIT,) * 3)
        with contextlib.suppress(SkillError):
            planner.push(fruit, [fruit])
            cells["give"].add((x, y))
        with contextlib.suppress(SkillError):
            planner.point(fruit.position, "it", [fruit])
            cells["point"].add((x, y))
    return cells


def draw(cells: Cells, trials: Sequence[dict[str, Any]]) -> Image.Image:
    """Draw the map from above, as the user sees the table: the robot is at the top."""
    panel = _SCALE + _HEADING + _MARGIN
    picture = Image.new("RGB", (2 * (_SCALE + _MARGIN), 2 * panel + _MARGIN), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(14)
    for row, skill in enumerate(_AREAS):

        def at(x: float, y: float, top: int = row * panel + _HEADING) -> tuple[float, float]:
            return _MARGIN + (y + 1) * _SCALE, top + x * _SCALE

        for x, y in cells[skill]:
            pen.rectangle(
                (at(x - _CELL / 2, y - _CELL / 2), at(x + _CELL / 2, y + _CELL / 2)), _FREE
            )
        pen.rectangle((at(0, -1), at(1, 1)), outline=_INK, width=2)
        pen.rectangle([at(*corner) for corner in _AREAS[skill]], outline=_INK)
        for trial in sorted((t for t in trials if t["trial"] == skill), key=lambda t: -t["ok"]):
            size, colour = (2, _GOOD) if trial["ok"] else (4, _BAD)
            pen.circle(at(trial["x"], trial["y"]), size, colour)
        pen.text(at(-0.02, -1), skill, _INK, ImageFont.load_default(22), "ld")
        pen.text(at(-0.02, 0), "robot", _INK, font, "md")
        for y in (-1, -0.5, 0, 0.5, 1):
            pen.text(at(1.01, y), f"y {y:g}" if y else "user", _INK, font, "ma")
        for x in (0.25, 0.5, 0.75):
            pen.text(at(x, -0.99), f"x {x:g}", _INK, font, "lm")
    legend = (
        "Shaded: in reach. Frame: where the trials lie. Green: succeeded. Red: failed or refused."
    )
    pen.text((_MARGIN, 2 * panel + 4), legend, _INK, font)
    return picture
