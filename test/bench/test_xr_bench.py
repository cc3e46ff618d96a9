import json

import pytest
from fakes import sse

import nicol_bench
from nicol_app.start.llm import embody_avatar, talking_profile
from nicol_avatar.scenes import load_scene
from nicol_bench.result import Target
from nicol_bench.xr.cases import read_cases
from nicol_bench.xr.run import bench_xr
from nicol_chat.persona import load_persona
from nicol_core.errors import NicolError
from nicol_core.paths import config_dir

SCENES = {name: load_scene(name) for name in ("cubes", "corridor", "aircraft")}
CASE = {"scenario": "corridor", "turns": ["Turn around."], "goal": {"heading": 180}}


def written(tmp_path, *cases, encoding="utf-8"):
    path = tmp_path / "cases.jsonl"
    path.write_bytes("\r\n".join(map(json.dumps, cases)).encode(encoding))
    return path


@pytest.mark.parametrize("name", ["xr.jsonl", "xr-dev.jsonl"])
def test_the_shipped_cases_are_enough_and_not_in_the_prompt(name):
    cases = read_cases(nicol_bench.CASES / name, SCENES)
    assert all(sum(case.scenario == scenario for case in cases) >= 20 for scenario in SCENES)
    prompt = " ".join(message.content for message in load_persona("avatar").examples)
    prompt += (config_dir() / "prompts/avatar.yaml").read_text()
    assert not any(case.turns[0] in prompt for case in cases)


@pytest.mark.slow
def test_the_final_state_is_scored_and_not_what_is_said(tmp_path, llm_server):
    replies = ["(I turn.) <RotateBy(180)>", "We are at the end."] * 2
    llm_server.raw = [(200, "text/event-stream", sse(reply)) for reply in replies]
    missed = CASE | {"to": "Computer", "goal": {"heading": 180, "at": "end-1"}}
    other = {"scenario": "cubes", "turns": ["Hello"], "goal": {"held": ""}}
    profile = talking_profile("default", llm_server.url, None)
    embody_avatar(profile, None)
    path = written(tmp_path, CASE, missed, other, encoding="utf-8-sig")
    result = bench_xr(profile, path, "Corridor")
    assert [trial["unmet"] for trial in result.trials] == [[], ["at"]]
    figures = result.figures["corridor"]
    assert (figures["to_a_person"], figures["to_a_computer"]) == ("1/1", "0/1")
    assert figures["asked_the_model"] == "1/2"
    assert result.targets[0] == Target("corridor, % passed", 50, 60, met=False)
    assert result.figures["scene_text"]["objects"] == 1000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scenario": "moon"}, '"scenario" must be one of cubes'),
        ({"turns": "Go."}, 'a case needs "turns"'),
        ({"goal": {}}, "nothing that could fail"),
        ({"goal": {"at": "attic"}}, '"at" must be one of start'),
        ({"goal": {"at": [1, "far"]}}, '"at" needs numbers'),
        ({"goal": {"scale": 2}}, '"object" goes with'),
        ({"goal": {"object": "door", "front": [0, 0, 0]}}, '"front" must be a direction'),
        ({"version": 2}, 'only "version": 1'),
    ],
)
def test_a_mistake_names_the_file_and_the_line(tmp_path, change, message):
    with pytest.raises(NicolError, match=rf"cases.jsonl, line 2: .*{message}"):
        read_cases(written(tmp_path, CASE, CASE | change), SCENES)
