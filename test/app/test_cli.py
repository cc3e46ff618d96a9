import json
import signal
import socket
import subprocess
import sys

import pytest
from command_line import BARE, LEMON, nicol
from fakes import allows, of_kind

pytestmark = pytest.mark.slow

# As on a machine with neither ROS nor any of the extras.


def chat(url, *lines):
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\r\n" for line in lines)
    result = nicol("chat", "--jsonl", "--llm", url, stdin="\ufeff" + text)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def test_chat_in_a_terminal(llm_server):
    llm_server.reply = "Sure. <point(red bowl)>"
    result = nicol("chat", "--objects", "lemon, red bowl", "--llm", llm_server.url, stdin="Hi\n")
    assert (result.returncode, result.stdout) == (0, "SAY      Sure.\nACTION   point(red bowl)\n")


def test_what_the_terminal_cannot_show_is_escaped(llm_server, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    llm_server.reply = "Hello, Zoë."
    result = nicol("chat", "--llm", llm_server.url, stdin="Hi\n")
    assert (result.returncode, result.stdout) == (0, "SAY      Hello, Zo\\xeb.\n")


def test_jsonl_applies_reset_objects_status_and_user_in_order(llm_server):
    llm_server.reply = "<give(lemon)>"
    result, events = chat(
        llm_server.url,
        {"objects": LEMON},
        "",
        {"user": "My name is Ada", "status": "The user waves."},
        {"user": "Again", "objects": LEMON, "reset": True},
        {"user": "Again", "reset": True},
    )
    assert result.returncode == 0 and len({event["turn"] for event in events}) == 3
    assert [event["object_ids"] for event in of_kind(events, "action")] == [[7], [7]]
    assert {event["turn"] for event in of_kind(events, "rejected")} == {3}
    first, second, *_ = (json.dumps(request) for request in llm_server.requests)
    assert "The user waves." in first and "Ada" not in second and "lemon" in second


def test_a_bad_line_is_named_and_the_rest_goes_on(llm_server):
    bad = {"objects": [{"name": "lemon", "x": "far", "y": 0}], "user": "Hi"}
    result, events = chat(llm_server.url, "{oops", bad, {"user": "Hi"})
    assert result.returncode == 1
    assert [line[:14] for line in result.stderr.splitlines()] == [
        "nicol: line 1:",
        "nicol: line 2:",
    ]
    assert [event["reason"] for event in of_kind(events, "done")] == ["failed", "finished"]


def test_an_unreachable_llm_gives_an_error_event(dead_url):
    result, events = chat(dead_url, {"objects": LEMON, "user": "Give me the lemon"})
    assert [event["event"] for event in events] == ["heard", "error", "say", "done"]
    assert "cannot be reached" in events[1]["text"] and result.stderr == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["dance"], "invalid choice"),
        (["sim", "--port", "99999"], "not a port"),
        (["chat", "--llm", "localhost:80"], "must be a URL"),
        (["chat", "--profile", "nope"], "profiles: default"),
        (["chat", "--profile", "~nobody-here/a"], "neither a file"),
        (["chat", "--model", "gpt-4"], "--llm"),
        (["chat", "--model", "missing.gguf"], "no model file"),
        (["bench", "grounding", "missing.jsonl"], "No such file"),
        (["bench", "guess", "--trials", "0"], "1 to 100"),
        (["bench", "objects", "--minutes", "nan"], "0 to 600"),
        (["detect", __file__, "--labels", "cup"], "not a readable"),
        (["sim", "--port", "0", "--camera", __file__], "not a readable video"),
        (["transcribe", "missing.wav"], "No such file"),
        (["transcribe", __file__], "not a readable"),
    ],
)
def test_bad_usage_is_one_clear_line(arguments, cause):
    result = nicol(*arguments, bare=False)
    assert result.returncode != 0 and cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_a_port_in_use_is_refused_before_anything_starts():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = nicol("sim", "--port", str(taken.getsockname()[1]), bare=False)
    assert result.returncode == 1 and "--port" in result.stderr


def install(folder, target):
    """A lab's package, as pip would leave it."""
    (folder / "lab.py").write_text(
        "from nicol_core.scene import TableObject\nfrom nicol_core.skills import skill\n"
        "@skill(example='<admire(cup)>')\n"
        "async def admire(face, target: TableObject):\n    'Admire an object.'\n"
    )
    (info := folder / "lab-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lab\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[nicol_chat.skills.face]\nadmire = {target}\n")


def test_a_package_adds_a_skill(llm_server, tmp_path, monkeypatch):
    install(tmp_path, "lab:admire")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    llm_server.reply = "<admire(lemon)> <wave()>"
    _, events = chat(llm_server.url, {"objects": LEMON, "user": "Admire the lemon"})
    assert [event["name"] for event in of_kind(events, "action")] == ["admire", "wave"]
    assert "Admire an object." in llm_server.requests[0]["messages"][0]["content"]
    assert allows(llm_server.requests[0]["grammar"], "<admire(lemon)> Lovely.")


def test_a_broken_package_is_named(llm_server, tmp_path, monkeypatch):
    install(tmp_path, "lab:missing")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    result, _ = chat(llm_server.url)
    assert result.returncode == 1 and result.stderr.startswith("nicol: The skill lab:missing")


def test_ctrl_c_while_waiting_for_a_line_exits_cleanly(llm_server):
    command = [sys.executable, "-c", BARE, "chat", "--llm", llm_server.url]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0) as process:
        process.stdin.write(b"Hi\n")
        assert b"Hello." in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (0, b"")
