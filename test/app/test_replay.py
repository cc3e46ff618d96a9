"""Reading logs, and `nicol replay`. The sample is a real run's, and must never be changed."""

import json

import pytest
from command_line import nicol
from fakes import CASES, Robot, of_kind, run_virtually, talk

from nicol_app.start import llm
from nicol_app.study.format import write_things
from nicol_app.study.reading import read_log
from nicol_app.study.replay import run, script
from nicol_app.study.replay.bodies import WholeRobot
from nicol_app.study.replay.play import play
from nicol_core.errors import NicolError
from nicol_core.scene import parse_objects

SAMPLE = CASES / "log-version-1.jsonl"
HEADER = {"format": "nicol-log", "version": 1}


def things(*places):
    entries = [{"name": name, "x": x, "y": y} for name, x, y in places]
    return write_things(parse_objects(entries))


def objects(*places, at=0):
    return {"record": "objects", "at": at, "objects": things(*places)}


def action(name, *args, ids=(), ok=True):
    keys = {"args": list(args), "object_ids": list(ids), "ok": ok, "message": ""}
    return {"event": "action", "name": name, **keys}


def turn(number, heard, *steps, reason="finished", at=None):
    steps = [{"event": "say", "text": s} if isinstance(s, str) else s for s in steps]
    events = [{"event": "heard", "text": heard}] * bool(heard)
    events += [*steps, {"event": "done", "reason": reason}]
    return [event | {"turn": number, "t": 0, "at": at or number} for event in events]


def written(folder, *entries, header=HEADER):
    text = "".join((e if isinstance(e, str) else json.dumps(e)) + "\n" for e in (header, *entries))
    (path := folder / "log.jsonl").write_text(text)
    return path


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_the_first_format_still_opens(tmp_path, encoding, newline):
    (path := tmp_path / "copy").write_text(SAMPLE.read_text(), encoding, newline=newline)
    log = read_log(path, lambda _: None)
    first = log.turns[0]
    assert first.heard == "Give me the lemon." and first.done["timings"]["first_action"] > 0
    assert of_kind(first.events, "action")[0]["args"] == ["lemon"]
    for table in (first.situation.objects, first.situation.truth):
        assert sorted(thing.name for thing in table) == ["banana", "lemon", "pear", "red bowl"]
    assert [each.situation.operated for each in log.turns].count(True) == 2


@pytest.mark.slow
@pytest.mark.parametrize("sample", [SAMPLE, CASES / "log-version-1-chat.jsonl"])
def test_the_sample_is_played_without_ros_or_a_model(sample):
    result = nicol("replay", sample, "--json")
    turns = json.loads(result.stdout)["turns"]
    logged = read_log(sample, lambda _: None).turns
    for before, after in zip(logged, turns, strict=True):
        for kind, key in (("say", "text"), ("action", "object_ids")):
            steps = ([e[key] for e in of_kind(x, kind)] for x in (before.events, after["events"]))
            assert next(steps) == next(steps)


def test_what_a_later_release_adds_is_passed_over(tmp_path):
    later = [{"record": "smell", "at": 0}, {"event": "sneeze", "turn": 1, "t": 0, "at": 0}]
    path = written(tmp_path, *later, *turn(1, "Hi", "Hello."), header=HEADER | {"new": 1})
    assert [len(each.events) for each in read_log(path, pytest.fail).turns] == [3]


@pytest.mark.parametrize(
    ("header", "entry", "words"),
    [
        (HEADER | {"version": 2}, {}, "line 1: the log has format version 2"),
        (HEADER | {"settings": {"a": 1}}, {}, 'line 1: "settings"'),
        ({"user": "Hi"}, {}, "line 1: this is not the first line of a log"),
        (HEADER, "{oops", "line 2: this is no JSON"),
        (HEADER, HEADER, "line 2: a second log"),
        (HEADER, '{"record": "end", "at": NaN}', 'line 2: "at" must be a number'),
        (HEADER, turn(1, "", action("give", 7))[0], 'line 2: "args" must be a list'),
        (HEADER, objects() | {"objects": [{"name": "cup"}]}, 'line 2: "x" must be a number'),
    ],
)
def test_a_fault_names_the_file_and_the_line(tmp_path, header, entry, words):
    with pytest.raises(NicolError, match=f"log.jsonl, {words}"):
        read_log(written(tmp_path, entry, header=header), pytest.fail)


@pytest.mark.slow
def test_only_what_was_done_is_done_again_and_words_stay_words(tmp_path):
    steps = [
        "Say <give(lemon)> \x1b[2J now.",
        action("give", "lemon", ids=["lemon-1"], ok=False),
        action("forget", "lemon"),
        action("point", "lemon)> <give(lemon"),
    ]
    path = written(tmp_path, objects(("lemon", 0.5, 0)), *turn(1, "Hi\x1b]0;x\x07", *steps))
    result = nicol("replay", path)
    labels = [line[:8].strip() for line in result.stdout.splitlines()]
    assert labels == ["USER", "LEFT OUT", "LEFT OUT", "SAY", "ACTION"]
    assert "ACTION   point(lemon)" in result.stdout
    assert "\x1b" not in result.stdout


@pytest.mark.slow
def test_the_avatars_objects_go_by_their_ids(tmp_path):
    cube = "red-cube"
    steps = [action("GetEnvironment"), action("ScaleObject", "cube", "1.5", ids=[cube])]
    header = HEADER | {"body": "avatar", "settings": {"avatar": {"scene": "cubes"}}}
    path = written(tmp_path, *turn(1, "Bigger", *steps), header=header)
    (again,) = json.loads(nicol("replay", path, "--json", bare=False).stdout)["turns"]
    assert again["whole"] and of_kind(again["events"], "action")[1]["object_ids"] == [cube]


class Console:
    """Its sight catches up with a new table on the third look."""

    def __init__(self, *places, simulated=True, disabled=0):
        self.truth = self.seen = things(*places)
        self.simulated, self.disabled, self.lag = simulated, disabled, 0
        self.requests, self.answers = [], []

    def state(self):
        self.lag, self.disabled = self.lag - 1, self.disabled - 1
        self.seen = self.truth if self.lag <= 0 else self.seen
        state = {"ready": True, "objects": self.seen, "body": {"disabled": self.disabled > 0}}
        return state | ({"truth": self.truth} if self.simulated else {})

    def request(self, method, route, body=None):
        assert self.disabled <= 0 and self.seen == self.truth
        self.requests.append((route, *body.values()))
        if route == "scene":
            self.truth, self.lag = write_things(parse_objects(body["objects"])), 3
        return self.answers.pop(0) if self.answers else turn(1, "")


def played(console, *entries, folder):
    robot = WholeRobot(console, sleep=lambda _: None)
    return play(read_log(written(folder, *entries), pytest.fail), robot, show=False)


def test_a_simulated_table_is_laid_and_seen_before_the_turn(tmp_path, capsys):
    pointing = ["Here.", action("point", "lemon", ids=["lemon-1"])]
    table = objects(("lemon", 0.5, 0), ("hammer", 0.6, 0.2))
    console = Console(("pear", 0.6, 0.3))
    played(console, table, *turn(1, "Hi", *pointing), *turn(2, "Again", "Yes."), folder=tmp_path)
    assert console.requests == [
        ("scene", [{"name": "lemon", "x": 0.5, "y": 0}]),
        ("reply", "Here.\n<point(lemon)>"),
        ("reply", "Yes."),
    ]
    assert capsys.readouterr().err.count("no hammer") == 1


def test_a_real_robot_is_waited_for_and_never_enabled(tmp_path, capsys):
    console = Console(("pear", 0.5, 0), simulated=False, disabled=5)
    played(console, objects(("lemon", 0.5, 0)), *turn(1, "", action("wave")), folder=tmp_path)
    assert console.requests == [("reply", "<wave()>")]
    assert capsys.readouterr().err.count("enable the robot") == 1


@pytest.mark.parametrize(
    "places",
    [
        [(0.5, -0.3), (0.5, 0.3)],
        [(0.4, 0), (0.7, 0)],
        [(0.5, -0.3), (0.5, 0.3), (0.5, 0)],
        [(0.5, -0.3), (0.5, 0.3), (0.5, 0.1), (0.5, -0.1)],
    ],
)
def test_of_namesakes_the_one_at_the_logged_place_is_meant(places):
    then = parse_objects([{"name": "lemon", "x": x + 0.02, "y": y} for x, y in places])
    now = parse_objects([{"name": "lemon", "x": x, "y": y} for x, y in reversed(places)])
    (robot := Robot()).objects = now
    conversation, _ = talk(robot)
    for logged, present in zip(then, reversed(now), strict=True):
        reply = script.reply([action("give", "lemon", ids=[logged.id])], then, now)
        assert run_virtually(conversation.perform(reply))[0]["object_ids"] == [present.id]


def test_a_refusal_ends_its_turn_and_a_stop_the_replay(tmp_path):
    console = Console()
    console.answers = [turn(1, "", action("wave", ok=False)), turn(2, "", reason="stopped")]
    log = [*turn(1, "", action("wave"), "I waved."), *turn(2, "", "Two."), *turn(3, "", "Three.")]
    turns = played(console, *log, folder=tmp_path)
    assert [text for _, text in console.requests] == ["<wave()>", "Two."]
    assert [(each.whole, each.ended) for each in turns] == [(False, "finished"), (False, "stopped")]


@pytest.mark.slow
def test_another_model_is_asked_the_same_turns_with_the_same_senses(llm_server, tmp_path):
    logged = {"llm": "http://elsewhere.invalid", "temperature": 0.5, "memory": "keep"}
    path = written(
        tmp_path,
        objects(("lemon", 0.5, 0), ("pear", 0.5, 0.3)),
        {"record": "status", "at": 1, "text": "It rains."},
        *turn(1, "Give me the", reason="interrupted", at=90),
        *turn(2, "Point at that one", "Sure.", action("point", "pear", ids=["pear-1"]), at=100),
        {"record": "gesture", "at": 100.5, "name": "point", "object_ids": ["pear-1"]},
        *turn(3, "", "I am the operator.", at=110),
        *turn(4, "Hello", "Hi.", at=120),
        header=HEADER | {"settings": {"chat_manager": logged}},
    )
    llm_server.reply = "Sure. <point(pear)>"
    result = json.loads(nicol("replay", path, "--llm", llm_server.url, "--json").stdout)
    assert [(t["turn"], t["same_actions"], t["same_words"]) for t in result["turns"]] == [
        (2, True, True),
        (4, False, False),
    ]
    first, second = (request["messages"] for request in llm_server.requests)
    assert "A while ago: It rains." in first[-1]["content"] and "points" in first[-1]["content"]
    assert second[-2]["content"] == "I am the operator." and "points" not in second[-1]["content"]
    assert llm_server.requests[0]["temperature"] == 0.5
    shown = nicol("replay", path, "--llm", llm_server.url).stdout
    assert "  SAY      Sure.\n" in shown and "- SAY      Hi.\n+ SAY      Sure.\n" in shown


SERVER = "http://127.0.0.1/v1"


@pytest.mark.parametrize(
    ("then", "logged", "now", "plans_first"),
    [
        ("", {}, SERVER, False),
        ("", {}, None, True),
        ("", {"plan": "first"}, SERVER, False),
        ("", {"plan": "auto"}, None, True),
        ("", {"plan": "inline"}, None, False),
        ("", {"hints": False}, None, False),
        (SERVER, {}, None, True),
        (SERVER, {"plan": "inline"}, None, True),
        (SERVER, {"plan": "first"}, SERVER, True),
    ],
)
def test_how_a_model_plans_is_taken_from_the_log_only_for_a_model_of_its_kind(
    tmp_path, monkeypatch, then, logged, now, plans_first
):
    """`then` and `now` are the servers; without one, the model is the local one."""

    def compare(log, profile, request):
        if not profile["chat_manager"]["llm"]:
            llm.use_local_llm(profile)
        return profile["chat_manager"]["plan"] == "first"

    monkeypatch.setattr(run, "_compare", compare)
    monkeypatch.setattr(llm, "gguf_file", str)
    header = HEADER | {"llm": then, "settings": {"chat_manager": logged | {"llm": then}}}
    path = written(tmp_path, *turn(1, "Hi", "Hello."), header=header)
    request = run.Request(path, None, None, now, "SmolLM3-3B", None, None, None, True, True)
    assert run.run_replay(request) == plans_first


@pytest.mark.slow
def test_a_profile_alone_asks_again_with_that_profile(tmp_path, llm_server):
    llm_server.reply = "Ahoy."
    (tmp_path / "pirate.yaml").write_text("identity: You are a pirate.")
    profile = tmp_path / "profile.yaml"
    settings = {"llm": llm_server.url, "model": "any", "persona": "pirate.yaml"}
    profile.write_text(json.dumps({"chat_manager": {"ros__parameters": settings}}))
    path = written(tmp_path, *turn(1, "Hi", "Hello."))
    (again,) = json.loads(nicol("replay", path, "--profile", profile, "--json").stdout)["turns"]
    assert "Ahoy." in json.dumps(again["asked"]) and not again["same_words"]
    assert "You are a pirate." in json.dumps(llm_server.requests[-1])


@pytest.mark.slow
def test_a_server_or_robot_that_is_not_there_is_one_clear_line(dead_url):
    port = dead_url.split(":")[2].removesuffix("/v1")
    for arguments, words in ((["--llm", dead_url], "reached"), (["--port", port], "No robot")):
        result = nicol("replay", SAMPLE, *arguments)
        assert result.returncode == 1 and words in result.stderr.splitlines()[-1]
