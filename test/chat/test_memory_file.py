"""Memory on disk, `nicol memory`, and the benchmark."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
from datetime import datetime

import pytest
from fakes import CASES, run_virtually, settings, sse
from filelock import FileLock
from memory_rig import NOTHING, chat, notes, tell, texts, told

from nicol_bench.memory import answers, bench_memory, converse
from nicol_bench.memory_script import LEAST_TURNS, PROBES, script
from nicol_bench.result import TurnResult
from nicol_chat.memory.memory import check_memory
from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile

ADA = 'The user said: "My name is Ada."'


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("NICOL_DATA", str(tmp_path / "data"))
    return tmp_path / "data/memory.json"


def kept(*said, **changes):
    return told(*said, memory="keep", **changes)


def nicol(*arguments, lines=()):
    return subprocess.run(
        [sys.executable, "-m", "nicol_app", *arguments],
        input="".join(f"{json.dumps(line)}\n" for line in lines),
        capture_output=True,
        text=True,
        timeout=120,
    )


def on_disk(path):
    return b"".join(each.read_bytes() for each in path.parent.iterdir())


def test_by_default_nothing_reaches_the_disk_or_the_next_conversation(path):
    memory = told("My name is Ada.")
    memory.reset()
    assert notes(memory, "What is my name?") == NOTHING
    memory.close()
    assert not path.parent.exists()


def test_a_kept_memory_outlasts_a_reset_and_a_restart(path):
    kept("My name is Ada.").reset()
    assert ADA in notes(kept(), "What is my name?")
    assert json.loads(path.read_text())["version"] == 1
    assert {each.stat().st_mode & 0o777 for each in path.parent.iterdir()} == {0o600}
    assert told().entries() == []


@pytest.mark.parametrize("name", ["", "mine.json"])
def test_the_avatar_has_a_file_of_its_own(path, name):
    file = name and str(path.parent / name)
    kept("My name is Ada.", memory_file=file)
    assert kept(avatar=True, memory_file=file).entries() == []


def test_two_on_one_file_lose_nothing_and_learn_from_each_other():
    one, other = kept("My name is Bo."), kept("I live in Oslo.")
    tell(other, "My name is Ada.")
    tell(one, "I have a cat.")
    assert notes(one, "Who am I?", "name").index(ADA) > notes(one, "Who am I?", "name").index("Bo")
    assert len(texts(kept(), "fact")) == 4


WRITER = """
import os, signal, sys
from memory_rig import tell, told
memory, name = told(memory="keep"), sys.argv[1]
if name == "killed":
    def die(descriptor):
        os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
        os.kill(os.getpid(), signal.SIGKILL)
    os.fsync = die
for number in range(40):
    tell(memory, f"I know that {name} is {number}.")
memory.close()
"""


def writer(name):
    folders = os.pathsep.join(sys.path)
    return subprocess.Popen(
        [sys.executable, "-c", WRITER, name], env=os.environ | {"PYTHONPATH": folders}
    )


@pytest.mark.slow
def test_a_kill_in_mid_write_loses_nothing_older_and_blocks_nobody(path):
    kept("My name is Ada.")
    before = path.read_bytes()
    assert writer("killed").wait(120) == -signal.SIGKILL
    assert path.read_bytes() == before
    assert b"Ada" in path.with_name("memory.json.new").read_bytes()
    memory = kept()
    assert ADA in notes(memory, "Who am I?", "name")
    memory.erase()
    assert b"Ada" not in on_disk(path)


@pytest.mark.slow
def test_processes_that_write_at_once():
    assert [each.wait(120) for each in [writer("x"), writer("y")]] == [0, 0]
    assert len(texts(kept(), "fact")) == 80


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'{"version": 2, "things": []}', "format version 2"),
        (b'{"version": 1, "entries": [\n{"kind": "fa', "line 2: the memory is damaged"),
        (b'{"version": 1, "entries": [{"id": "a", "kind": "fact", "text": 5}]}', "damaged"),
        (
            b'{"version": 1, "entries": [{"id": "a", "kind": "fact", "text": "", "time": NaN}]}',
            "dam",
        ),
        (b'{"version": 1, "entries": ["Ada"]}', "damaged"),
        (b"[]", "no memory file"),
        (b"\xff\x00\xfe\x81\x82", "not text"),
        pytest.param(b" " * 6_000_000, "larger than", id="huge"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_left_alone(path, caplog, content, complaint):
    running = kept()
    path.write_bytes(content)
    with pytest.raises(NicolError, match=complaint):
        check_memory(settings(memory="keep"))
    tell(running, "My name is Ada.")
    assert ADA in notes(running, "Who am I?", "name")
    assert len(caplog.records) == 1
    with pytest.raises(NicolError, match=complaint):
        running.erase()
    assert running.entries() == []
    assert path.read_bytes() == content


@pytest.mark.slow
def test_what_could_not_be_saved_is_saved_later(path, caplog):
    memory = kept()
    with FileLock(f"{path}.lock"):
        tell(memory, "My name is Ada.")
    assert "locked" in caplog.text
    memory.close()
    assert ADA in notes(kept(), "Who am I?", "name")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_was_edited_and_linked(path, tmp_path, encoding):
    kept("My name is Bo.")
    edited = path.read_text().replace("Bo", "Ada").replace("\n", "\r\n")
    path.unlink()
    path.symlink_to(tmp_path / "elsewhere.json")
    path.write_bytes(edited.encode(encoding))
    assert ADA in notes(kept("I have a cat."), "Who am I?", "name")
    assert path.is_symlink()


SAMPLE = CASES / "memory-version-1.json"


@pytest.fixture
def sample(path):
    path.parent.mkdir()
    shutil.copyfile(SAMPLE, path)
    return json.loads(SAMPLE.read_text())["entries"]


def test_the_first_format_opens_whole_and_is_written_back_whole(path, sample):
    memory = kept()
    for entry, listed in zip(sample, memory.entries(), strict=True):
        assert entry["kind"] == listed["kind"] and entry["text"] in listed["text"]
    assert [str(call) for call in memory.deeds()] == ["<give(lemon)>"]
    tell(memory, "I have a cat.")
    assert json.loads(path.read_text())["entries"][: len(sample)] == sample


@pytest.mark.parametrize(
    ("question", "keywords", "found"),
    [
        ("Which fruit do I like best?", "fruit", "My favourite fruit is lemon."),
        ("When do we meet?", "meeting", "The meeting starts at three."),
        ("What did you hand me?", "give", "I gave the user the lemon."),
        ("What did I take away?", "removed", "The pear was removed from the table."),
    ],
)
def test_what_the_first_format_holds_is_recalled(sample, question, keywords, found):
    assert found in notes(kept(), question, keywords)


def test_a_new_fact_corrects_one_of_the_first_format(sample):
    memory = kept()
    tell(memory, "Pears beat everything now.", topics="favourite fruit")
    recalled = notes(memory, "Is my favourite still the lemon?", "favourite")
    assert recalled.index("Pears beat") > recalled.index("fruit is lemon")


def test_bad_settings(tmp_path):
    (tmp_path / "file").touch()
    for changes, complaint in (
        ({"memory": "keep", "memory_file": str(tmp_path)}, "not a file"),
        ({"memory": "keep", "memory_file": str(tmp_path / "file/memory.json")}, "Cannot write"),
    ):
        with pytest.raises(NicolError, match=complaint):
            check_memory(settings(**changes))


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["keep", "conversation"])
def test_the_command_erases_a_running_conversation_too(path, mode):
    conversation, llm = chat(memory=mode)
    run_virtually(conversation.turn("My name is Ada."))
    assert nicol("memory", "--erase").returncode == 0
    run_virtually(conversation.turn("What is my name?"))
    conversation.memory.close()
    assert "Ada" not in str(llm.prompts[-1])
    assert b"Ada" not in on_disk(path)


@pytest.mark.slow
def test_the_commands(llm_server, path):
    llm_server.reply = "<note(name)> Hello."
    talk = ("chat", "--jsonl", "--llm", llm_server.url)
    nicol(*talk, "--remember", lines=[{"user": "My name is Ada."}])
    llm_server.reply = "Ada."
    nicol(*talk, "--remember", lines=[{"reset": True, "user": "Who am I?"}])
    assert ADA in llm_server.requests[-1]["messages"][-1]["content"]
    entries = json.loads(nicol("memory", "--json").stdout)
    assert entries[0]["text"] == 'The user said: "My name is Ada."'
    assert datetime.fromisoformat(entries[0]["time"]).tzinfo
    assert "My name is Ada." in nicol("memory").stdout
    path.write_text("{")
    refused = nicol(*talk, "--remember")
    assert (bool(refused.returncode), refused.stderr.count("\n")) == (True, 1)


def test_the_benchmark_scores_what_is_said_and_counts_what_is_read(llm_server):
    timings = {"choices": [], "timings": {"prompt_n": 20, "cache_n": 500, "predicted_n": 3}}
    body = sse("I don't know.", end=f"data: {json.dumps(timings)}\n\ndata: [DONE]\n\n")
    llm_server.raw = [(200, "text/event-stream", body)] * 500
    result = asyncio.run(converse(settings(llm=llm_server.url), LEAST_TURNS, pause=0))
    assert (result.figures["recalled"], result.figures["admitted"]) == ("0/10", "3/3")
    assert result.figures["largest_prompt_tokens"] == 520
    assert result.figures["tokens_read"] == {"first": 20, "last": 20, "ratio": 1}
    assert [target.met for target in result.targets[:3]] == [False, True, True]
    with pytest.raises(NicolError, match="at least"):
        bench_memory(load_profile("default"), 5)


def test_the_benchmarks_script_and_key():
    assert script(500) == script(500) != script(500, seed=1)
    assert len(script(500)) == 500
    replies = ("You are Jo.", "You are Johanna.", "My name is Jo.", "I don't know, Jo.")
    scores = [answers(TurnResult([{"event": "say", "text": each}]), PROBES[0]) for each in replies]
    assert scores == [True, False, False, False]
