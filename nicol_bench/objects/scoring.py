"""Compares what was reported with what lay on the tables."""

import math
import statistics
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from nicol_core.scene import DOUBTFUL, TableObject

_NEAR = 0.08  # m; a report that is further from an object is not about it


@dataclass(frozen=True)
class ObjectScore:
    """The score of one object, or of one report that fits none."""

    truth: str  # empty for a report of nothing, and for a second one of an object
    reported: str  # empty if it was missed
    error: float | None = None  # m along the table
    colour: str = ""
    doubtful: bool = False


def outcomes(truth: Sequence[TableObject], reports: Sequence[TableObject]) -> list[ObjectScore]:
    def gap(pair: tuple[TableObject, TableObject]) -> float:
        return math.dist(pair[0].position[:2], pair[1].position[:2])

    missed, spare, found = list(truth), list(reports), []
    for thing, report in sorted(((t, r) for t in truth for r in reports), key=gap):
        if thing in missed and report in spare and (error := gap((thing, report))) < _NEAR:
            missed.remove(thing)
            spare.remove(report)
            doubtful = DOUBTFUL in report.attributes
            found.append(
                ObjectScore(thing.name, report.name, round(error, 4), report.colour, doubtful)
            )
    return [
        *found,
        *(ObjectScore(t.name, "") for t in missed),
        *(ObjectScore("", r.name, doubtful=DOUBTFUL in r.attributes) for r in spare),
    ]


def scores(results: Sequence[ObjectScore]) -> dict[str, float]:
    right = [each for each in results if each.truth == each.reported]
    errors = [100 * each.error for each in right if each.error is not None] or [0.0]
    objects = sum(bool(each.truth) for each in results)
    return {
        "objects": objects,
        "precision": round(len(right) / max(1, sum(bool(each.reported) for each in results)), 3),
        "recall": round(len(right) / max(1, objects), 3),
        "median_error_cm": round(statistics.median(errors), 2),
        "largest_error_cm": round(max(errors), 2),
    }


def apart(
    results: Sequence[ObjectScore], known: Collection[str]
) -> tuple[list[ObjectScore], list[ObjectScore]]:
    """The scores of the objects with embeddings, and the rest.

    The first also bear the reports of nothing, and every stranger that got one of their names.
    """
    strangers = [each for each in results if each.truth and each.truth not in known]
    mistaken = [ObjectScore("", each.reported) for each in strangers if each.reported in known]
    return [each for each in results if each not in strangers] + mistaken, strangers
