"""Random simulated tables, each seen once by every contender."""

import dataclasses
import itertools
import statistics
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from nicol_bench.objects.scoring import ObjectScore, outcomes
from nicol_drivers.sim.photos import Photo, Studio
from nicol_drivers.sim.props import FAMILIAR, FEATURELESS, STRANGERS, Prop
from nicol_perception.objects.naming import Namer
from nicol_perception.objects.proposals import ObjectModel
from nicol_perception.objects.watcher import TableWatcher

_SEED = 2026  # The examples come from another.
_STRANGE = 0.25  # share of the objects
_CROWDED = 0.09  # m between centres
_TOUCHING = 0.015  # m by which one may be wider than its place, and shift its neighbour

T = TypeVar("T")


@dataclasses.dataclass
class Contender:
    model: ObjectModel
    namer: Namer
    sharp: bool = True  # It gets close-ups.
    tables: list[list[ObjectScore]] = dataclasses.field(default_factory=list)
    seconds: list[float] = dataclasses.field(default_factory=list)

    @property
    def outcomes(self) -> list[ObjectScore]:
        return [outcome for table in self.tables for outcome in table]

    @property
    def median_seconds(self) -> float:
        return statistics.median(self.seconds)


def show_tables(contenders: Mapping[str, Contender], photos: Iterable[Photo], count: int) -> None:
    """Show each table to the contenders by turns, so that a noisy machine slows all alike."""
    for photo in tqdm(itertools.islice(photos, count), "Tables", count, mininterval=5):
        for each in contenders.values():
            watcher = TableWatcher(each.model, each.namer)
            close_up = photo.close_up if each.sharp else None
            began = time.perf_counter()
            reports = watcher.look(photo.picture, photo.lens, photo.joints, 0.0, close_up)
            each.seconds.append(time.perf_counter() - began)
            each.tables.append(outcomes(photo.truth, reports))


def usual_tables(vocabulary: Sequence[str]) -> Iterator[Photo]:
    """Random tables of the simulator's own objects."""
    others = [prop for name, prop in (FEATURELESS | STRANGERS).items() if name in vocabulary]
    with Studio(_SEED) as studio:
        random = studio.random
        while True:
            size = random.integers(3, 7)
            strange = _some(random, others, int(random.binomial(size, _STRANGE)))
            yield studio.shoot(strange + _some(random, [*FAMILIAR.values()], size - len(strange)))


def tables_of(props: Sequence[Prop]) -> Iterator[Photo]:
    """Each name is as likely as any other, however many meshes have it."""
    by_name = [
        [prop for prop in props if prop.name == name] for name in sorted({p.name for p in props})
    ]
    with Studio(_SEED) as studio:
        random = studio.random
        while True:
            kinds = _some(random, by_name, random.integers(3, 7))
            yield studio.shoot([_some(random, kind, 1)[0] for kind in kinds])


def crowded_tables() -> Iterator[Photo]:
    """Twelve of the familiar objects, but for the banana and the bowl, in three rows."""
    small = [prop for prop in FAMILIAR.values() if prop.radius < _CROWDED / 2 + _TOUCHING]
    with Studio(_SEED) as studio:
        while True:
            props = _some(studio.random, small * 2, 12)
            places = itertools.product(0.5 + _CROWDED * np.arange(3), _CROWDED * np.arange(-1.5, 2))
            yield studio.shoot(props, list(places))


def _some(
    random: np.random.Generator, things: Sequence[T], count: int | np.integer[Any]
) -> list[T]:
    return [things[index] for index in random.permutation(len(things))[:count]]
