"""`nicol bench gestures`: recorded skeletons, seen by a camera, through the live gesture reader."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nicol_bench.lines import read_lines
from nicol_bench.result import Result, Target
from nicol_core.body import Array
from nicol_core.camera import Camera, Lens
from nicol_core.errors import NicolError
from nicol_core.scene import SEATED_FACE, plain_name
from nicol_perception.people.figure import INDEX, SHOULDERS, outline
from nicol_perception.people.gestures import GestureReader
from nicol_perception.people.pose import KEYPOINTS, Pose

_LEAST_FOUND, _MOST_FALSE = 0.85, 0.05
_GREETINGS = ("wave_high", "wave_two_hands")
_OTHERS = ("stop", "pause", "grasp", "point")
_MAX_BYTES, _MAX_FRAMES = 50_000_000, 200_000
_RATES = (1, 120)  # frames a second
_NEEDED = [f"{side}_{part}" for part in ("shoulder", "wrist") for side in ("left", "right")]
_LENS = Lens(640, 480, 525.0, 525.0, 320.0, 240.0)
_FACING_USER = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
_SHOULDER_HEIGHT = 1.35  # m; the people in such recordings stand
_METHOD = (
    "Each skeleton is projected through a pinhole at the sensor's place, without its depths, and "
    "goes through the live placing, 1€ filter and classifier; no pose model runs. Waves are found "
    "in wave_high and wave_two_hands, and false where the label does not start with `wave`; other "
    "kinds of wave are only listed. `other gestures` counts the sequences in which each fired, "
    "with the person standing at the table."
)


@dataclass(frozen=True)
class GestureSequence:
    id: str
    label: str
    fps: float
    points: Array  # (frames, KEYPOINTS, 3) in the optical frame; NaN where there is none


def bench_gestures(file: Path) -> Result:
    runs = [(each, replay(each)) for each in read_recordings(file)]
    totals = Counter(each.label for each, _ in runs)
    waved = Counter(each.label for each, names in runs if "wave" in names)
    figures: dict[str, object] = {
        "sequences": len(runs),
        "with_a_wave": {label: f"{waved[label]}/{totals[label]}" for label in sorted(totals)},
        "with_more_than_one_wave": sum(names.count("wave") > 1 for _, names in runs),
        "other_gestures": {name: sum(name in names for _, names in runs) for name in _OTHERS},
    }

    def share(labels: list[str]) -> float:
        return sum(waved[each] for each in labels) / sum(totals[each] for each in labels)

    targets = []
    if labels := [each for each in totals if each in _GREETINGS]:
        found = share(labels)
        targets.append(Target("waves found", round(found, 3), _LEAST_FOUND, found >= _LEAST_FOUND))
    if labels := [each for each in totals if not each.startswith("wave")]:
        false = share(labels)
        targets.append(Target("false waves", round(false, 3), _MOST_FALSE, false <= _MOST_FALSE))
    trials = [{"id": each.id, "label": each.label, "gestures": names} for each, names in runs]
    return Result(figures, targets, trials, _METHOD)


def replay(recording: GestureSequence) -> list[str]:
    """The names of the gestures that are read."""
    centres = recording.points[:, SHOULDERS].mean(axis=1) @ _FACING_USER.T
    if not len(centres := centres[np.isfinite(centres).all(axis=1)]):
        return []
    position = np.array([*SEATED_FACE[:2], _SHOULDER_HEIGHT]) - np.median(centres, axis=0)
    camera, reader = Camera(_LENS, position, _FACING_USER), GestureReader()
    names: list[str] = []
    for index, points in enumerate(recording.points):
        pixels = camera.project(position + points @ _FACING_USER.T)
        seen = np.isfinite(pixels).all(axis=1).astype(float)
        pose = Pose((0, 0, _LENS.width, _LENS.height), 1.0, np.nan_to_num(pixels), seen)
        if placed := outline(pose, camera):
            names += [gesture.name for gesture in reader.read(index / recording.fps, placed)]
    return names


def read_recordings(path: Path) -> list[GestureSequence]:
    recordings, frames = [], 0
    for recording in read_lines(path, _MAX_BYTES, _recording):
        recordings.append(recording)
        if (frames := frames + len(recording.points)) > _MAX_FRAMES:
            raise NicolError(f"{path} holds more than {_MAX_FRAMES:,} frames.")
    if not recordings:
        raise NicolError(f"{path} holds no sequences.")
    return recordings


def _recording(entry: object, name: str) -> GestureSequence:
    if not isinstance(entry, dict) or not {"label", "fps", "joints", "frames"} <= entry.keys():
        raise NicolError('a sequence needs "label", "fps", "joints" and "frames".')
    if entry.get("version", 1) != 1:
        raise NicolError('this release reads only "version": 1.')
    label, fps, joints = entry["label"], entry["fps"], entry["joints"]
    if not isinstance(label, str) or not _key(label) or not _key(label).isprintable():
        raise NicolError('"label" must be printable text.')
    if type(fps) not in (int, float) or not _RATES[0] <= fps <= _RATES[1]:
        raise NicolError(f'"fps" must be a number from {_RATES[0]} to {_RATES[1]}.')
    joints = [_key(str(each)) for each in joints] if isinstance(joints, list) else []
    if not set(_NEEDED) <= set(joints) or len(set(joints)) < len(joints):
        raise NicolError(f'"joints" must name each joint once, with {", ".join(_NEEDED)}.')
    try:
        frames = np.array(entry["frames"], float)
    except (ValueError, TypeError, OverflowError):
        frames = np.empty(0)
    if frames.shape[1:] != (len(joints), 3) or (np.abs(frames) > 100).any():
        raise NicolError(f'each of "frames" needs [x, y, z] in metres for {len(joints)} joints.')
    if len(frames) > _MAX_FRAMES:
        raise NicolError(f"there can be at most {_MAX_FRAMES:,} frames.")
    frames[~(frames[..., 2] > 0)] = np.nan  # Trackers write zeros for a person they have lost.
    points = np.full((len(frames), len(KEYPOINTS), 3), np.nan)
    for column, joint in enumerate(joints):
        if (keypoint := "nose" if joint == "head" else joint) in INDEX:
            points[:, INDEX[keypoint]] = frames[:, column] * [-1, -1, 1]
    return GestureSequence(str(entry.get("id", name)), _key(label), fps, points)


def _key(name: str) -> str:
    return plain_name(name).replace(" ", "_")
