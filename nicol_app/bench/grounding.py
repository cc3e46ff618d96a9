"""`nicol bench grounding`: does the robot do and say what the table and the request call for?"""

import math
import statistics
from collections import Counter
from collections.abc import Sequence

from nicol_app.bench.cases import Case
from nicol_app.bench.result import Result, Subject, at_least, at_most, progress
from nicol_app.bodiless import Line

_SHARE = 34 / 40


async def bench_grounding(subject: Subject, cases: Sequence[Case]) -> Result:
    trials, seconds = [], []
    passed: Counter[str] = Counter()
    unwanted = 0
    # Cases at the same table follow each other, which lets the server reuse its prompt cache.
    for case in sorted(cases, key=lambda case: [each.name for each in case.lines[0].objects or ()]):
        turns = await subject.run(Line(reset=True), *case.lines)
        unmet = case.expect.unmet(turns[-1])
        progress(not unmet, case.id, turns)
        passed[case.kind] += not unmet
        if case.kind in ("absent", "restraint", "repair") and case.expect.moves == []:
            unwanted += len(turns[-1].moves)
        seconds += [turn.events[-1]["t"] for turn in turns]
        trials.append(
            {"id": case.id, "passed": not unmet, "unmet": unmet, "turns": list(map(str, turns))}
        )
    score, needed = passed.total(), math.ceil(round(_SHARE * len(cases), 6))
    kinds = Counter(case.kind for case in cases)
    return Result(
        {
            "passed": score,
            "total": len(cases),
            "kinds": {kind: f"{passed[kind]}/{count}" for kind, count in kinds.items()},
            "median_turn_s": round(statistics.median(seconds), 1),
        },
        [
            at_least("cases passed", score, needed),
            at_most("moves in absent, restraint and first repair cases", unwanted, 0),
        ],
        trials,
        "Each case is a new conversation, and its last turn is checked against `expect`.",
    )
