import json
import socket
import subprocess
import sys

import pytest
from fakes import of_kind

# As on a machine with neither ROS nor the model libraries.
BARE = (
    "import sys; sys.modules.update(dict.fromkeys("
    "['rclpy', 'mujoco', 'onnxruntime', 'xllamacpp', 'scipy', 'huggingface_hub'])); "
    "from nicol_app.cli import main; sys.exit(main())"
)
LEMON = [{"name": "lemon", "x": 0.5, "y": 0, "id": 7}]


def nicol(*arguments, stdin="", bare=True):
    command = [sys.executable, *(["-c", BARE] if bare else ["-m", "nicol_app"]), *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=120)


def chat(url, *lines):
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\r\n" for line in lines)
    result = nicol("chat", "--jsonl", "--llm", url, stdin="\ufeff" + text)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def test_chat_in_a_terminal(llm_server):
    llm_server.reply = "Sure. <point(red bowl)>"
    result = nicol("chat", "--objects", "lemon, red bowl", "--llm", llm_server.url, stdin="Hi\n")
    assert (result.returncode, result.stdout) == (0, "SAY      Sure.\nACTION   point(red bowl)\n")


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
    assert len(of_kind(events, "rejected")) == 1
    first, second, _ = (json.dumps(request) for request in llm_server.requests)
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
