"""`nicol bench people`: how near the pose model's keypoints lie to those labelled in photos."""

import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from nicol_bench.coco import CocoPhoto, Label, box_area, overlap, read_coco
from nicol_bench.result import Result
from nicol_core.body import Array
from nicol_core.errors import NicolError
from nicol_core.pictures import read_picture
from nicol_core.profiles import Profile
from nicol_core.settings.perception import PeopleSettings
from nicol_perception.people.backends import open_pose_model
from nicol_perception.people.pose import Pose

# COCO's spread of each keypoint between labellers, as a share of the person's size.
_SIGMAS = np.r_[0.026, np.repeat([0.025, 0.035, 0.079, 0.072, 0.062, 0.107, 0.087, 0.089], 2)]
_COCO = len(_SIGMAS)
_UPPER_BODY = 11  # The keypoints from the nose to the wrists come first.
_SAME_PERSON = 0.1  # OKS
_FOUND = 0.5  # OKS
_CORRECT = 0.1  # of the longer side of the person's box
_METHOD = (
    "Poses are paired with labelled people by COCO's object keypoint similarity (OKS), and a "
    f"person is found at an OKS of {_FOUND}. PCK is the share of labelled keypoints that lie "
    f"within {_CORRECT} of the longer side of the person's box. `oks` and `pck` count a missed "
    "person as 0; `oks_found` and `pck_found` leave those out. Keypoints that the model lacks are "
    "not scored. The most prominent person has the largest box among those with keypoints. A "
    "false person matches nobody's keypoints or box. `val2017` is apart because many models were "
    "trained on COCO's other photos. `follow` is timed on the photo in which the person was found."
)


@dataclass(frozen=True)
class _Trial:
    file: str
    source: str
    prominent: bool
    oks: float
    pck: float
    upper_oks: float | None  # None without a label on the upper body
    upper_pck: float | None


def bench_people(profile: Profile, folder: Path) -> Result:
    photos = read_coco(folder)
    if not any([_people(photo) for photo in photos]):  # noqa: C419  Each photo is checked.
        raise NicolError(f"Nobody in {folder} has labelled keypoints.")
    settings = profile["people"]
    model = open_pose_model(PeopleSettings(**settings))
    model.find(read_picture(photos[0].path))  # A first run is slower.
    trials: list[_Trial] = []
    seconds: dict[str, list[float]] = {"find": [], "follow": []}
    false = 0
    for photo in photos:
        rgb = read_picture(photo.path)
        began = time.process_time()
        poses = model.find(rgb)
        seconds["find"].append(time.process_time() - began)
        for pose in poses:
            began = time.process_time()
            model.follow(rgb, pose)
            seconds["follow"].append(time.process_time() - began)
        scored, strangers = _judge(photo, poses)
        trials += scored
        false += strangers
        found = sum(trial.oks >= _FOUND for trial in scored)
        print(f"{photo.path.name}: {found} of {len(scored)}", file=sys.stderr, flush=True)
    groups = {"all": trials, "most_prominent": [trial for trial in trials if trial.prominent]}
    figures: dict[str, object] = {"photos": len(photos)}
    for name, group in groups.items():
        figures[name] = _summary([(t.oks, t.pck) for t in group])
        figures[f"{name}_upper_body"] = _summary([(t.upper_oks, t.upper_pck) for t in group])
        if unseen := [(t.oks, t.pck) for t in group if "val2017" in t.source]:
            figures[f"{name}_val2017"] = _summary(unseen)
    figures["false_people"] = false
    figures["cpu_ms"] = {
        way: round(1000 * float(np.median(spent)), 1) for way, spent in seconds.items() if spent
    }
    return Result(figures, [], [asdict(trial) for trial in trials], _METHOD)


def _people(photo: CocoPhoto) -> list[Label]:
    """The people who have labelled keypoints, the most prominent first."""
    people = [one for one in photo.labels if not one.crowd and any(p[2] for p in one.keypoints)]
    if any(len(one.keypoints) != _COCO or not one.area for one in people):
        raise NicolError(f"Each person in {photo.path} needs a box and COCO's {_COCO} keypoints.")
    return sorted(people, key=lambda one: -box_area(one.box))


def _judge(photo: CocoPhoto, poses: Sequence[Pose]) -> tuple[list[_Trial], int]:
    """A trial for each labelled person, and the number of poses that are nobody's."""
    people = _people(photo)
    similar = np.zeros((len(people), len(poses)))
    for row, column in np.ndindex(similar.shape):
        similar[row, column] = _score(people[row], poses[column], _COCO)[0] or 0
    similar[similar < _SAME_PERSON] = 0
    pairs = zip(*linear_sum_assignment(similar, maximize=True), strict=True)
    paired = {row: column for row, column in pairs if similar[row, column]}
    trials = []
    for row, person in enumerate(people):
        pose = poses[paired[row]] if row in paired else None
        (oks, pck), upper = _score(person, pose, _COCO), _score(person, pose, _UPPER_BODY)
        trials.append(_Trial(photo.path.name, photo.source, not row, oks or 0, pck or 0, *upper))
    # A second pose of one person is false too, so the box of a paired person excuses nothing.
    taken = [people[row] for row in paired]
    others = [one for one in photo.labels if one.name.lower() == "person" and one not in taken]
    spare = [pose for column, pose in enumerate(poses) if column not in paired.values()]
    return trials, sum(all(overlap(pose.box, one) < 0.3 for one in others) for pose in spare)


def _score(person: Label, pose: Pose | None, first: int) -> tuple[float | None, float | None]:
    """OKS and PCK over the `first` keypoints, or None if none of them is labelled."""
    truth: Array = np.array(person.keypoints)[:first]
    labelled = truth[:, 2] > 0
    if not labelled.any():
        return None, None
    if not pose or not (used := labelled & (pose.confidences[:first] > 0)).any():
        return 0.0, 0.0
    errors = np.linalg.norm(pose.points[:first] - truth[:, :2], axis=1)[used]
    oks = np.exp(-(errors**2) / (8 * person.area * _SIGMAS[:first][used] ** 2))
    left, top, right, bottom = person.box
    correct = errors <= _CORRECT * max(right - left, bottom - top)
    return round(float(oks.mean()), 4), round(float(correct.mean()), 4)


def _summary(scores: Sequence[tuple[float | None, float | None]]) -> dict[str, float]:
    everyone = np.array([pair for pair in scores if None not in pair], float).reshape(-1, 2)
    found = everyone[everyone[:, 0] >= _FOUND]
    summary: dict[str, float] = {"people": len(everyone), "found": len(found)}
    for suffix, rows in (("", everyone), ("_found", found)):
        if len(rows):
            summary[f"oks{suffix}"], summary[f"pck{suffix}"] = rows.mean(0).round(3).tolist()
    return summary
