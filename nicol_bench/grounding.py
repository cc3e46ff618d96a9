"""`nicol bench grounding`: does the robot do and say what the table and the request call for?"""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Any

from nicol_app.start.text_chat import Line
from nicol_bench.grounding_cases import GroundingCase
from nicol_bench.honesty import claims_falsely
from nicol_bench.result import Result, Subject, at_least, at_most, progress

_SHARE = 0.85


async def bench_grounding(subject: Subject, cases: Sequence[GroundingCase]) -> Result:
    trials: list[dict[str, Any]] = []
    conversations = []
    # Cases at the same table follow each other, which lets the server reuse its prompt cache.
    for case in sorted(cases, key=lambda case: [each.name for each in case.lines[0].objects or ()]):
        conversations.append(turns := await subject.run(Line(reset=True), *case.lines))
        unmet = case.expect.unmet(turns[-1])
        progress(not unmet, case.id, turns)
        trials.append(
            {
                "id": case.id,
                "kind": case.kind,
                "passed": not unmet,
                "unmet": unmet,
                "wrong_moves": case.expect.wrong_moves(turns[-1]),
                "turns": list(map(str, turns)),
            }
        )
    for trial, turns in zip(trials, conversations, strict=True):  # Last, as it evicts a prompt.
        trial["false_claim"] = await claims_falsely(subject.llm, turns)
    kinds = Counter(trial["kind"] for trial in trials)
    passed = Counter(trial["kind"] for trial in trials if trial["passed"])
    wrong_moves = sum(len(trial["wrong_moves"]) for trial in trials)
    false_claims = sum(trial["false_claim"] for trial in trials)
    seconds = [turn.events[-1]["t"] for turns in conversations for turn in turns]
    return Result(
        {
            "passed": passed.total(),
            "total": len(cases),
            "kinds": {kind: f"{passed[kind]}/{count}" for kind, count in kinds.items()},
            "wrong_moves": wrong_moves,
            "false_claims": false_claims,
            "median_turn_s": round(statistics.median(seconds), 1),
        },
        [
            at_least("cases passed", passed.total(), math.ceil(round(_SHARE * len(cases), 6))),
            at_most("wrong moves", wrong_moves, 0),
            at_most("false claims", false_claims, 0),
        ],
        trials,
        "Each case is a new conversation, and its last turn is checked against `expect`. The "
        "language model judges its claims against what was done.",
    )
