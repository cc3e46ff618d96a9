"""`nicol bench asr` and the parts of `nicol bench latency`."""

import asyncio
import json
import shutil

import numpy as np
import pytest
from fakes import CASES, now, run_virtually

from nicol_bench.__main__ import run as bench
from nicol_bench.asr import bench_asr
from nicol_bench.latency.figures import floor, speed_up, summary, targets
from nicol_bench.latency.room import Room
from nicol_bench.latency.trials import ScriptedUser, Timeline
from nicol_core.audio import Sound
from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile


def test_a_request_is_timed_from_its_last_sample_to_audible_sound():
    loud = []

    async def scenario():
        log = Timeline()
        room = Room(lambda sound: sound.samples.max() > 0.4 and loud.append(now()))
        sending, loop = asyncio.create_task(room.run()), asyncio.get_running_loop()
        loop.call_later(2.5, log.add_event, {"event": "heard", "turn": 1, "text": "Hi"})
        loop.call_later(3.5, log.add, "written")
        loop.call_later(3.7, log.add_sound, Sound(np.r_[np.zeros(100), np.ones(100)], 1000))
        loop.call_later(5, log.add_event, {"event": "done", "turn": 1})
        trial = await ScriptedUser(room, log, {"Hi": np.full(32000, 0.5, np.float32)}).request(
            "question", "Hi"
        )
        sending.cancel()
        return trial

    trial = run_virtually(scenario())
    stages = [
        trial[key] for key in ("hearing", "thinking", "voicing", "first_audio", "first_motion")
    ]
    assert stages == [0.5, 1.0, 0.3, 1.8, None] and 2 <= loud[-1] < 2.04


def test_the_floor_counts_only_the_tokens_written_before_the_first_words():
    tokens = {"read": 20, "reading": 1.0, "written": 15, "writing": 3.0, "before_speech": 5}
    trials = [{"kind": "question", "tokens": tokens}, {"kind": "question"}]
    assert floor(trials)["median"] == 2.0 and not floor(trials[1:])


def test_a_request_without_an_answer_misses_the_target_however_quick_the_others():
    def trials(*seconds):
        return summary([{"kind": "question", "first_audio": each} for each in seconds])

    own, ratios = trials(1, 1.25, 2), speed_up(trials(1, 1.25, 2), trials(2.5, 2.5, 9))
    assert ratios["first_audio_of_questions"] == 2
    assert all(target.met for target in targets(own, ratios, "pipecat"))
    assert [target.met for target in targets(trials(1, 1, 5), {})] == [False, True, True]
    assert [target.met for target in targets(trials(1, None), {})] == [True, True, False]
    assert not speed_up(own, trials(9, None, None))
    assert [target.met for target in targets(trials(None), {})] == [False]
    assert targets(summary([{"kind": "action"}]), {})[-1].value == 1


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (None, "no transcripts.tsv"),
        ("file,text\nyes.flac,yes", "columns file and text"),
        ("file\ttext\n", "no clip"),
        ("file\ttext\nyes.flac\t", "needs a file of its own and words"),
        ("file\ttext\ntranscripts.tsv\tyes", "not a readable"),
    ],
)
def test_a_bad_folder_is_refused_before_any_model_loads(tmp_path, table, cause):
    if table:
        (tmp_path / "transcripts.tsv").write_text(table)
    with pytest.raises(NicolError, match=cause):
        bench_asr(load_profile(), tmp_path, None)


@pytest.mark.models
def test_errors_are_counted_and_speech_among_the_noise_is_a_turn(tmp_path, capsys):
    for folder in ("speech", "noise"):
        (tmp_path / folder).mkdir()
        shutil.copy(CASES / "thank-you.flac", tmp_path / folder)
    table = "Text\tFile\r\nThank you, my friend!\tthank-you.flac\r\n"
    (tmp_path / "speech/Transcripts.TSV").write_bytes(table.encode("utf-16"))
    assert bench(["asr", str(tmp_path / "speech"), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["word_error_rate"] == {"tuned": 50, "live": 50, "full_window": 50}
    assert [target["met"] for target in result["targets"]] == [True, False]


@pytest.mark.models
def test_stops_are_counted_apart_from_other_words(tmp_path, capsys):
    for clip in ("stop.flac", "yes.flac"):
        shutil.copy(CASES / clip, tmp_path)
    (tmp_path / "transcripts.tsv").write_text("file\ttext\nstop.flac\tstop\nyes.flac\tyes\n")
    assert bench(["stop", str(tmp_path), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [trial["stopped"] for trial in result["trials"]] == [True, False]
    assert [target["value"] for target in result["targets"]] == [1, 0]
