"""`nicol bench xr`: does an instruction leave the scene as it asks?"""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nicol_app.start.text_chat import Chat, Line, open_chat
from nicol_avatar.body import AvatarBody
from nicol_avatar.layout import Scene
from nicol_avatar.scenes import load_scene
from nicol_bench import CASES
from nicol_bench.result import Result, Subject, TurnResult, at_least, at_most, progress
from nicol_bench.xr.cases import ADDRESSEES, XrCase, read_cases
from nicol_bench.xr.crowd import measure_crowd
from nicol_chat.agent.executor import ASK
from nicol_chat.scene.view import BUDGET
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile

_TARGETS = {"cubes": 75.0, "corridor": 60.0, "aircraft": 60.0}  # %
# The paper gives no figure for the aircraft.
_GPT_4 = {"cubes": "88% to a person, 74% to a computer", "corridor": "35% to either"}
_SCENE_MS = 100.0
_LOOKS = (ASK, "GetEnvironment", "Raycast")


def bench_xr(profile: Profile, file: Path | None, scenario: str | None) -> Result:
    wanted = (scenario or "").strip().lower()
    if wanted and wanted not in _TARGETS:
        raise NicolError(f"There is no scenario {scenario!r}; use {', '.join(_TARGETS)}.")
    scenes = {name: load_scene(name) for name in _TARGETS}
    path = file or CASES / "xr.jsonl"
    cases = [case for case in read_cases(path, scenes) if wanted in ("", case.scenario)]
    if not cases:
        raise NicolError(f"{path} holds no case of the scenario {wanted}.")
    crowd = measure_crowd()
    if profile["chat_manager"]["memory"] == "keep":  # The user's own stays out of it.
        profile["chat_manager"]["memory"] = "conversation"
    body = AvatarBody(scenes[cases[0].scenario])
    with open_chat(profile, robot=body) as (chat, runner):
        trials = runner.run(_try_all(chat, body, cases, scenes))
    return _result(trials, crowd)


async def _try_all(
    chat: Chat, body: AvatarBody, cases: Sequence[XrCase], scenes: Mapping[str, Scene]
) -> list[dict[str, Any]]:
    subject, trials = Subject(chat), []
    for case in cases:
        body.enter(scenes[case.scenario])
        turns = await subject.run(Line(reset=True), *(Line(user=text) for text in case.turns))
        asked = "?" in turns[0].speech and not _deeds(turns[0])
        unmet = case.goal.unmet(body.world, asked) + (["finished"] if turns[-1].failed else [])
        progress(not unmet, case.id, turns)
        requests = [chat.conversation.requests(turn.events[-1]["turn"]) for turn in turns]
        trials.append(
            {
                "id": case.id,
                "scenario": case.scenario,
                "to": case.to,
                "passed": not unmet,
                "unmet": unmet,
                "actions": sum(map(_deeds, turns)),
                "model_requests": sum(len(each or ()) for each in requests),
                "seconds": sum(turn.events[-1]["t"] for turn in turns),
                "turns": list(map(str, turns)),
            }
        )
    return trials


def _deeds(turn: TurnResult) -> int:
    return sum(e["event"] == "action" and e["name"] not in _LOOKS for e in turn.events)


def _result(trials: list[dict[str, Any]], crowd: dict[str, float]) -> Result:
    def score(among: Sequence[dict[str, Any]]) -> str:
        return f"{sum(trial['passed'] for trial in among)}/{len(among)}"

    figures: dict[str, Any] = {}
    targets = []
    for scenario, target in _TARGETS.items():
        if not (own := [trial for trial in trials if trial["scenario"] == scenario]):
            continue
        share = round(100 * statistics.mean(trial["passed"] for trial in own), 1)
        figures[scenario] = {
            "passed": score(own),
            **{f"to_a_{to}": score([t for t in own if t["to"] == to]) for to in ADDRESSEES},
            "asked_the_model": score([trial for trial in own if trial["model_requests"]]),
            "median_actions": statistics.median(trial["actions"] for trial in own),
            "median_s": round(statistics.median(trial["seconds"] for trial in own), 2),
            "slowest_s": round(max(trial["seconds"] for trial in own), 1),
            "paper_gpt_4": _GPT_4.get(scenario, "not reported"),
        }
        targets.append(at_least(f"{scenario}, % passed", share, target))
    targets.append(at_most("text of 1,000 objects, median ms", crowd["median_ms"], _SCENE_MS))
    targets.append(at_most("text of 1,000 objects, tokens", crowd["tokens"], BUDGET))
    return Result(
        figures | {"scene_text": crowd},
        targets,
        trials,
        "Each case is a new conversation in a fresh scene, whose final state is checked against"
        " `goal`. Actions take no time. The paper's figures are for other instructions, from its"
        " survey, in its own scenes. Tokens are estimated upwards.",
    )
