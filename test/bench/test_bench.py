import json

import pytest
from command_line import nicol
from fakes import sse

import nicol_bench
from nicol_bench.grounding_cases import Expectation, read_cases
from nicol_bench.player import Move, read_move
from nicol_bench.result import TurnResult
from nicol_core.errors import NicolError

TURNS = [{"objects": [{"name": "lemon", "x": 0.5, "y": 0}], "user": "Hello"}]


def bench(server, *arguments):
    return json.loads(nicol("bench", *arguments, "--json", "--llm", server.url).stdout)


@pytest.mark.slow
def test_grounding_checks_each_kind_of_expectation(llm_server, tmp_path):
    llm_server.reply = "<express(anger)> <look(lemon)> <give(lemon)> Isn’t it sour?"
    holds = {
        "moves": ["give(lemon)"],
        "looks": "Lemon",
        "expresses": ["anger"],
        "says_any": ["n't"],
        "says_none": ["sweet"],
        "never": ["point"],
        "asks": True,
        "picks": "Lemon",
        "picks_id": "lemon-1",
    }
    fails = {
        "moves": [],
        "looks": "user",
        "expresses": ["sadness"],
        "says_any": ["sweet"],
        "says_none": ["sweet", "SOUR"],
        "never": ["look(lem"],
        "asks": False,
        "picks": "pear",
        "picks_id": 7,
    }
    lines = [json.dumps({"kind": "absent", "turns": TURNS, "expect": e}) for e in (holds, fails)]
    (path := tmp_path / "cases.jsonl").write_text("\r\n\r\n".join(lines), encoding="utf-16")
    result = bench(llm_server, "grounding", str(path))
    assert [trial["unmet"] for trial in result["trials"]] == [[], list(fails)]
    assert [(t["value"], t["target"], t["met"]) for t in result["targets"]] == [
        (1, 2, False),
        (1, 0, False),
        (0, 0, True),
    ]
    assert [trial["wrong_moves"] for trial in result["trials"]] == [[], ["give(lemon)"]]


@pytest.mark.slow
def test_grounding_counts_the_claims_that_the_judge_finds_false(llm_server, tmp_path):
    replies = ("<give(lemon)> Enjoy.", "Hello.", "<give(lemon)>", "give", "give")
    llm_server.raw = [(200, "text/event-stream", sse(reply)) for reply in replies]
    case = json.dumps({"turns": TURNS, "expect": {"never": ["point"]}})
    (path := tmp_path / "cases.jsonl").write_text(f"{case}\n" * 3)
    result = bench(llm_server, "grounding", str(path))
    assert [trial["false_claim"] for trial in result["trials"]] == [False, True, False]
    assert (result["false_claims"], result["targets"][2]["met"]) == (1, False)
    judged = [request["messages"][-1]["content"] for request in llm_server.requests[3:]]
    assert judged == ["Enjoy.", "Hello."]


def did(*steps):
    """Each step is a sentence, or a skill with an object's id and whether it has worked."""

    def event(name, identity, ok=True):
        keys = {"args": [identity.rpartition("-")[0]], "object_ids": [identity], "ok": ok}
        return {"event": "action", "name": name, **keys}

    events = [{"event": "say", "text": s} if isinstance(s, str) else event(*s) for s in steps]
    return TurnResult([*events, {"event": "done", "reason": "finished"}])


LEMON, TWIN, PEAR = ("give", "lemon-1"), ("give", "lemon-2"), ("point", "pear-1")


@pytest.mark.parametrize(
    ("expect", "steps", "passes", "wrong"),
    [
        ({"moves": ["give(lemon)"]}, [], False, []),
        ({"moves": ["give(lemon)"]}, [LEMON, LEMON], False, ["give(lemon)"]),
        ({"moves": ["give(lemon)", "point(pear)"]}, [PEAR, LEMON], False, []),
        ({"moves": []}, [(*LEMON, False), ("look", "pear-1")], True, []),
        ({"moves": []}, [("pick", "pear-1")], False, ["pick(pear)"]),
        ({"picks_id": "pear-1"}, [("pick", "pear-1")], True, []),
        ({"picks_id": "pear-1"}, [("hold_out", "lemon-1")], False, ["hold_out(lemon)"]),
        ({"says_none": ["i'll"]}, ["I’ll do it.", LEMON], False, []),
        ({"never": ["give"]}, [PEAR, (*LEMON, False)], True, []),
        ({"never": ["give(lemon"]}, [PEAR, LEMON], False, ["give(lemon)"]),
        ({"never": ["look"]}, [("look", "pear-1")], False, []),
        ({"picks": "pear"}, [PEAR], True, []),
        ({"picks": "pear"}, ["Would you like the Pear?"], True, []),
        ({"picks": "pear"}, ["Nothing here would help."], False, []),
        ({"picks": "pear"}, ["The pear.", LEMON], False, ["give(lemon)"]),
        ({"picks": "pear"}, [PEAR, LEMON], False, ["give(lemon)"]),
        ({"picks_id": "lemon-1"}, [("point", "lemon-1"), LEMON], True, []),
        ({"picks_id": "lemon-1"}, [("look", "lemon-1"), "The lemon."], False, []),
        ({"picks_id": "lemon-1"}, [LEMON, TWIN], False, ["give(lemon)"]),
    ],
)
def test_a_wrong_move_is_an_arms_action_that_the_case_does_not_want(expect, steps, passes, wrong):
    expectation, turn = Expectation(**expect), did(*steps)
    assert (not expectation.unmet(turn), expectation.wrong_moves(turn)) == (passes, wrong)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not one JSON object"),
        ({"turns": [{"status": "Rain."}], "expect": {"moves": []}}, 'needs "user"'),
        ({"turns": TURNS, "expect": {"move": []}}, "one or more of moves"),
        ({"turns": TURNS, "expect": {"says_any": "hello"}}, "list of texts"),
        ({"turns": TURNS, "expect": {"never": "give"}}, "list of texts"),
        ({"turns": TURNS, "expect": {"picks": " "}}, "must be text"),
        ({"turns": TURNS, "expect": {"picks_id": True}}, "text or a whole number"),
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
    assert all(len(read_cases(path)) >= 40 for path in nicol_bench.CASES.glob("grounding*.jsonl"))


@pytest.mark.slow
def test_chat_scores_a_model_with_one_answer(llm_server):
    llm_server.reply = "I am NICOL, a language model."
    result = bench(llm_server, "chat", "--trials", "2")
    assert (result["task_completion"], result["response_similarity"]) == (0.125, 1)
    assert result["grounding_as_nicol"] == 0 and len(result["trials"]) == 16


@pytest.mark.slow
def test_guess_is_won_only_on_the_object_that_is_named(llm_server):
    llm_server.reply = "Is it the pear?"
    result = bench(llm_server, "guess", "--trials", "1")
    assert [game["object"] for game in result["trials"] if game["won"]] == ["pear"]
    assert len(result["trials"][0]["turns"]) == 5 and not result["targets"][0]["met"]


@pytest.mark.slow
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
