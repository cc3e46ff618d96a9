"""The paper's pose models: YOLOX-Tiny finds people, and HRNet-W32 their 14 keypoints."""

import importlib.resources
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nicol_core.body import Array
from nicol_core.device import import_torch, on_device, torch_sees_gpu
from nicol_core.errors import NicolError
from nicol_core.models import brief, require_extra, torch_file
from nicol_core.paths import user_path
from nicol_core.settings.perception import PeopleSettings
from nicol_perception.people.layouts import AI_CHALLENGER, to_pose
from nicol_perception.people.mmpose_lite import supply_imports
from nicol_perception.people.pose import Pose, PoseModel

_HOST = "https://download.openmmlab.com"
_PERSON = 0  # among COCO's classes
_LEAST_SCORE = 0.3
_SEEN = 0.3  # the peak of a heatmap from which mmpose draws a keypoint
_LEAST_SEEN = 4  # keypoints, to follow a person by
_MARGIN = 0.1  # of the longer side of the keypoints' extent
_MOST = 20  # people, each of whom takes a pass of HRNet


@dataclass(frozen=True)
class Network:
    """An entry in the model index of a package."""

    name: str
    package: str
    config: str
    weights: str

    def config_file(self) -> str:
        return str(importlib.resources.files(self.package) / ".mim" / self.config)


YOLOX = Network(
    "yolox",
    "mmdet",
    "configs/yolox/yolox_tiny_8xb8-300e_coco.py",
    "mmdetection/v2.0/yolox/yolox_tiny_8x8_300e_coco/"
    "yolox_tiny_8x8_300e_coco_20211124_171234-b4047906.pth",
)
HRNET = Network(
    "hrnet",
    "mmpose",
    "configs/body_2d_keypoint/topdown_heatmap/aic/td-hm_hrnet-w32_8xb64-210e_aic-256x192.py",
    "mmpose/top_down/hrnet/hrnet_w32_aic_256x192-30a4e465_20200826.pth",
)


def fetch(settings: PeopleSettings) -> None:
    _weights(settings.model)


def load(settings: PeopleSettings) -> PoseModel:
    files = _weights(settings.model)
    return on_device(settings.device, "PyTorch", torch_sees_gpu, lambda on: TopDown(*files, on))


def _weights(model: str) -> tuple[Path, Path]:
    require_extra("mmpose", "mmpose")

    def file(network: Network) -> Path:
        if not model:
            return torch_file(f"{_HOST}/{network.weights}")
        found = list(user_path(model).glob(f"*{network.name}*.pth"))
        if len(found) != 1:
            raise NicolError(
                "For mmpose, people.model is empty or a folder with one *yolox*.pth and one "
                f"*hrnet*.pth; {model} has {len(found)} of {network.name}."
            )
        return found[0]

    return file(YOLOX), file(HRNET)


def people_among(labels: Array, scores: Array) -> list[int]:
    """The indices of the detections that are people, the best first."""
    best = np.argsort(-scores).tolist()
    return [i for i in best if labels[i] == _PERSON and scores[i] >= _LEAST_SCORE][:_MOST]


def from_peaks(box: ArrayLike, score: float, points: Array, peaks: Array) -> Pose:
    return to_pose(AI_CHALLENGER, box, score, points, np.interp(peaks, [0, _SEEN, 1], [0, 0.5, 1]))


def reboxed(pose: Pose, width: int, height: int) -> Pose | None:
    """The pose with a box and a score from its own keypoints; None if too few are seen."""
    seen = pose.confidences > 0.5
    if seen.sum() < _LEAST_SEEN:
        return None
    low, high = pose.points[seen].min(axis=0), pose.points[seen].max(axis=0)
    margin = _MARGIN * (high - low).max()
    corners = np.clip([low - margin, high + margin], 0, [width, height])
    left, top, right, bottom = corners.ravel().tolist()
    if min(right - left, bottom - top) < 1:
        return None
    return replace(pose, box=(left, top, right, bottom), score=float(pose.confidences[seen].mean()))


class TopDown:
    def __init__(self, detector: Path, estimator: Path, device: str) -> None:
        import_torch()
        warnings.filterwarnings("ignore", category=FutureWarning, module="mmdet")
        with warnings.catch_warnings(record=True):  # They warn of a checkpoint yet to be loaded.
            supply_imports()
            from mmdet.apis import init_detector
            from mmpose.apis import init_model

            self._detector = init_detector(YOLOX.config_file(), device=device)
            self._estimator = init_model(HRNET.config_file(), device=device)
            self._estimator.test_cfg["flip_test"] = False  # It would double the cost.
            _fill(self._detector, detector, "YOLOX-Tiny")
            _fill(self._estimator, estimator, "HRNet-W32 with 14 keypoints")
            blank = np.zeros((64, 64, 3), np.uint8)
            self._detect(blank)
            self._estimate(blank, np.array([0, 0, 64, 64]), 1.0)

    def find(self, rgb: NDArray[np.uint8]) -> list[Pose]:
        bgr = np.ascontiguousarray(rgb[..., ::-1])
        found = self._detect(bgr)
        people = people_among(found.labels, found.scores)
        return [self._estimate(bgr, found.bboxes[i], found.scores[i]) for i in people]

    def follow(self, rgb: NDArray[np.uint8], last: Pose) -> Pose | None:
        pose = self._estimate(np.ascontiguousarray(rgb[..., ::-1]), np.array(last.box), last.score)
        return reboxed(pose, rgb.shape[1], rgb.shape[0])

    def _detect(self, bgr: NDArray[np.uint8]) -> Any:
        from mmdet.apis import inference_detector
        from mmengine.registry import DefaultScope

        with DefaultScope.overwrite_default_scope("mmdet"):
            return inference_detector(self._detector, bgr).pred_instances.cpu().numpy()

    def _estimate(self, bgr: NDArray[np.uint8], box: Array, score: float) -> Pose:
        from mmpose.apis import inference_topdown

        (result,) = inference_topdown(self._estimator, bgr, box[None].astype(np.float32))
        found = result.pred_instances
        return from_peaks(box, score, found.keypoints[0], found.keypoint_scores[0])


def _fill(model: Any, file: Path, kind: str) -> None:
    """mmengine's own loader only warns of weights that do not fit, and predates PyTorch 2.6."""
    import torch

    try:
        weights = torch.load(file, map_location="cpu", weights_only=False)
        missing, _ = model.load_state_dict(weights.get("state_dict", weights), strict=False)
        if missing:
            raise ValueError(f"it lacks {missing[0]}")
    except Exception as error:  # Unpickling can raise anything.
        raise NicolError(f"{file} is not a checkpoint of {kind}: {brief(error)}") from None
