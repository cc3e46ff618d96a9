"""From timed trials to medians, tails and targets."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nicol_bench.latency.trials import Trial
from nicol_bench.result import Target, at_least, at_most

_ANSWERED = ("question", "action")
_ROWS = {
    "hearing": ("hearing", _ANSWERED),
    "thinking": ("thinking", _ANSWERED),
    "voicing": ("voicing", _ANSWERED),
    "first_audio": ("first_audio", _ANSWERED),
    "first_audio_of_questions": ("first_audio", ("question",)),
    "first_audio_of_actions": ("first_audio", ("action",)),
    "first_motion": ("first_motion", ("action",)),
    "silence_after_onset": ("silence_after_onset", ("interruption",)),
    "silence_after_recognition": ("silence_after_recognition", ("interruption",)),
    "standstill_after_word": ("standstill_after_word", ("stop",)),
    "standstill_after_recognition": ("standstill_after_recognition", ("stop",)),
}
_OUTCOMES = (  # one for each kind of trial
    "first_audio_of_questions",
    "first_motion",
    "silence_after_onset",
    "standstill_after_word",
)
_SPEED_UP = {"pipecat": 1.5, "paper": 3.0}
_FIRST_AUDIO, _SILENCE = 1.3, 0.3  # s
_TAIL = 2.0  # p95, in medians
_QUESTIONS = "first_audio_of_questions"


def summary(trials: Sequence[Trial]) -> dict[str, dict[str, Any]]:
    """For each row, seconds over the `timed` of its `trials` in which the thing happened."""
    rows = {}
    for name, (key, kinds) in _ROWS.items():
        values = [trial.get(key) for trial in trials if trial["kind"] in kinds]
        if timed := [value for value in values if value is not None]:
            median, p95 = (round(float(each), 2) for each in np.percentile(timed, [50, 95]))
            rows[name] = {"median": median, "p95": p95, "timed": len(timed), "trials": len(values)}
        elif values:
            rows[name] = {"timed": 0, "trials": len(values)}
    return rows


def speed_up(own: dict[str, Any], baseline: dict[str, Any]) -> dict[str, float]:
    """The ratios of the medians, only for rows in which both were timed in most trials.

    A small model may answer in tags, and so not be timed.
    """
    return {
        name: round(baseline[name]["median"] / own[name]["median"], 2)
        for name in own
        if name.startswith("first_")
        and name in baseline
        and all(2 * rows[name]["timed"] > rows[name]["trials"] for rows in (own, baseline))
    }


def floor(trials: Sequence[Trial]) -> dict[str, float]:
    """The median question's tokens before its first words, and their time at this run's rates."""
    asked = [t["tokens"] for t in trials if t["kind"] == "question" and t.get("tokens")]
    if not (asked := [each for each in asked if each.get("reading") and each.get("writing")]):
        return {}
    read, written = (np.array([e.get(key, 0) for e in asked]) for key in ("read", "before_speech"))
    reading = read.sum() / sum(each["reading"] for each in asked)
    writing = sum(each["written"] for each in asked) / sum(each["writing"] for each in asked)
    figures = {
        "median": np.median(read / reading + written / writing),
        "tokens_read": np.median(read),
        "tokens_written": np.median(written),
        "read_per_s": reading,
        "written_per_s": writing,
    }
    return {name: round(float(value), 2) for name, value in figures.items()}


def targets(own: dict[str, Any], ratios: dict[str, float], peer: str = "") -> list[Target]:
    found = []
    if ratio := ratios.get(_QUESTIONS):
        found.append(at_least(f"times faster than {peer} to answer", ratio, _SPEED_UP[peer]))
    if "median" in (answers := own.get(_QUESTIONS, {})):
        tail = round(answers["p95"] / answers["median"], 2)
        found.append(at_most("p95 of answers, in medians", tail, _TAIL))
    for name, row, key, most in (
        ("median s to answer a question", _QUESTIONS, "median", _FIRST_AUDIO),
        ("p95 s from recognition to silence", "silence_after_recognition", "p95", _SILENCE),
    ):
        if (value := own.get(row, {}).get(key)) is not None:
            found.append(at_most(name, value, most))
    missed = sum(own[row]["trials"] - own[row]["timed"] for row in _OUTCOMES if row in own)
    return [*found, at_most("trials without their outcome", missed, 0)]
