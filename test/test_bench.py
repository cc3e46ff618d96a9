import json

import pytest
from test_cli import nicol

from nicol_app.bench.cases import read_cases
from nicol_app.bench.player import Move, read_move
from nicol_core.errors import NicolError
from nicol_core.paths import config_dir

TURNS = [{"objects": [{"name": "lemon", "x": 0.5, "y": 0}], "user": "Hello"}]


def bench(server, *arguments):
    return json.loads(nicol("bench", *arguments, "--json", "--llm", server.url).stdout)


def test_grounding_checks_each_kind_of_expectation(llm_server, tmp_path):
    llm_server.reply = "<express(anger)> <look(lemon)> <give(lemon)> Isn’t it sour?"
    holds = {
        "moves": ["give(lemon)"],
        "looks": "Lemon",
        "expresses": ["anger"],
        "says_any": ["n't"],
        "asks": True,
    }
    fails = {
        "moves": [],
        "looks": "user",
        "expresses": ["sadness"],
        "says_any": ["sweet"],
        "asks": False,
    }
    lines = [json.dumps({"kind": "absent", "turns": TURNS, "expect": e}) for e in (holds, fails)]
    (path := tmp_path / "cases.jsonl").write_text("\r\n\r\n".join(lines), encoding="utf-16")
    result = bench(llm_server, "grounding", str(path))
    assert [trial["unmet"] for trial in result["trials"]] == [[], list(fails)]
    assert [(t["value"], t["target"], t["met"]) for t in result["targets"]] == [
        (1, 2, False),
        (1, 0, False),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not one JSON object"),
        ({"turns": [{"status": "Rain."}], "expect": {"moves": []}}, 'needs "user"'),
        ({"turns": TURNS, "expect": {"move": []}}, "one or more of moves"),
        ({"turns": TURNS, "expect": {"says_any": "hello"}}, "list of texts"),
        ({"turns": TURNS, "expect": {"moves": []}, "version": 2}, "version"),
    ],
)
def test_a_faulty_case_is_named(tmp_path, line, cause):
    (path := tmp_path / "cases.jsonl").write_text(
        "\n" + (line if isinstance(line, str) else json.dumps(line))
    )
    with pytest.raises(NicolError, match=f"cases.jsonl, line 2: .*{cause}"):
        read_cases(path)


def test_the_shipped_cases_load():
    assert all(len(read_cases(path)) >= 40 for path in config_dir().glob("bench/grounding*.jsonl"))


def test_chat_scores_a_model_with_one_answer(llm_server):
    llm_server.reply = "I am NICOL, a language model."
    result = bench(llm_server, "chat", "--trials", "2")
    assert (result["task_completion"], result["response_similarity"]) == (0.125, 1)
    assert result["grounding_as_nicol"] == 0 and len(result["trials"]) == 16


def test_guess_is_won_only_on_the_object_that_is_named(llm_server):
    llm_server.reply = "Is it the pear?"
    result = bench(llm_server, "guess", "--trials", "1")
    assert [game["object"] for game in result["trials"] if game["won"]] == ["pear"]
    assert len(result["trials"][0]["turns"]) == 5 and not result["targets"][0]["met"]


def test_a_dead_server_is_an_error_and_no_score(dead_url):
    result = nicol("bench", "grounding", "--llm", dead_url)
    assert (result.returncode, result.stdout) == (1, "") and "3 turns in a row" in result.stderr


@pytest.mark.parametrize(
    ("speech", "move"),
    [
        ("Great! Is it a yellow fruit? Is it long?", Move(None, True, True)),
        ("Can you eat it?", Move(None, True, True)),
        ("Is it orange?", Move(None, False, True)),
        ("Is it the orange?", Move("orange", False, True)),
        ("Is it the apple or the lemon?", Move(None, True, True)),
        ("Is it from Spain?", Move(asks=True)),
        ("What colour is it?", Move(asks=True)),
        ("It must be the lemon.", Move("lemon", True)),
        ("It is not the lemon.", Move()),
        ("Is it bigger than a lemon?", Move(asks=True)),
        ("Is it yellow like a banana?", Move(None, True, True)),
        ("Ready? Is it a fruit, yes or no?", Move(None, True, True)),
        ("I think it's the lemon! Is that correct?", Move("lemon", True)),
    ],
)
def test_the_player_answers_truthfully_or_not_at_all(speech, move):
    assert read_move(speech, "lemon") == move
