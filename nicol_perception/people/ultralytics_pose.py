"""YOLO pose models of ultralytics: COCO's 17 keypoints, for everyone in one pass."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nicol_core.body import Array
from nicol_core.device import import_torch, on_device, torch_sees_gpu
from nicol_core.errors import NicolError
from nicol_core.models import brief
from nicol_core.settings.perception import PeopleSettings
from nicol_perception.objects.boxes import overlap
from nicol_perception.people.layouts import COCO, to_pose
from nicol_perception.people.pose import Pose, PoseModel
from nicol_perception.yolo import checkpoint, import_ultralytics

_DEFAULT = "yolo11n-pose"
_FIND_SIZE, _FOLLOW_SIZE = 640, 320  # px along the longer side
_MARGIN = 0.35  # of a box's longer side, which leaves room to stretch out an arm
_SAME = 0.2  # least overlap of one person's boxes in two frames
_MOST = 20


def fetch(settings: PeopleSettings) -> None:
    _weights(settings)


def load(settings: PeopleSettings) -> PoseModel:
    file = _weights(settings)
    return on_device(settings.device, "PyTorch", torch_sees_gpu, lambda on: YoloPose(file, on))


def _weights(settings: PeopleSettings) -> Path:
    return checkpoint(settings.model or _DEFAULT, r"yolo(v8|11|26)[nsmlx]-pose", _DEFAULT)


def to_poses(boxes: Array, keypoints: Array, origin: tuple[int, int] = (0, 0)) -> list[Pose]:
    """Poses from corners and score (n, 5), and x, y and confidence (n, 17, 3), of a crop at
    `origin`.
    """
    poses = [
        to_pose(COCO, box[:4] + np.tile(origin, 2), box[4], points[:, :2] + origin, points[:, 2])
        for box, points in zip(boxes, keypoints, strict=True)
    ]
    return sorted(poses, key=lambda pose: -pose.score)


class YoloPose:
    def __init__(self, file: Path, device: str) -> None:
        import_ultralytics()
        import torch
        from ultralytics import YOLO

        try:
            self._model = YOLO(file)
        except Exception as error:  # Unpickling can raise anything.
            raise NicolError(f"{file} is not a YOLO checkpoint: {brief(error)}") from None
        if list(getattr(self._model.model.model[-1], "kpt_shape", ())) != [len(COCO), 3]:
            raise NicolError(f"{file} is not a pose model with COCO's 17 keypoints.")
        self._device = torch.device(device)  # Given a name, it changes CUDA_VISIBLE_DEVICES.
        self.find(np.zeros((64, 64, 3), np.uint8))
        import_torch()  # The first prediction may choose a number of threads.

    def find(self, rgb: NDArray[np.uint8]) -> list[Pose]:
        return to_poses(*self._predict(rgb, _FIND_SIZE))

    def follow(self, rgb: NDArray[np.uint8], last: Pose) -> Pose | None:
        box = np.array(last.box)
        box += _MARGIN * (box[2:] - box[:2]).max() * np.array([-1, -1, 1, 1])
        left, top, right, bottom = box.clip(min=0).astype(int).tolist()
        crop = rgb[top:bottom, left:right]
        if not crop.size:
            return None
        poses = to_poses(*self._predict(crop, _FOLLOW_SIZE), (left, top))
        shared = overlap(last.box, [pose.box for pose in poses])
        return poses[shared.argmax()] if shared.max(initial=0) >= _SAME else None

    def _predict(self, rgb: NDArray[np.uint8], size: int) -> tuple[Array, Array]:
        (result,) = self._model.predict(
            np.ascontiguousarray(rgb[..., ::-1]),
            imgsz=size,
            device=self._device,
            max_det=_MOST,
            save=False,
            verbose=False,
        )
        return result.boxes.data[:, :5].cpu().numpy(), result.keypoints.data.cpu().numpy()
