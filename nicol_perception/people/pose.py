"""What every pose model gives: people in a picture, as keypoints."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from nicol_core.body import Array

# Left and right are the person's own. The first 17 are COCO's, in its order.
KEYPOINTS = (
    "nose",
    *(
        f"{side}_{part}"
        for part in ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
        for side in ("left", "right")
    ),
    "head_top",
    "neck",
    *(f"{side}_{part}" for part in ("index", "little", "thumb") for side in ("left", "right")),
)


@dataclass(frozen=True)
class Pose:
    box: tuple[float, float, float, float]  # left, top, right, bottom in pixels
    score: float
    points: Array  # (KEYPOINTS, 2) in pixels
    confidences: Array  # (KEYPOINTS,) 0 to 1; above 0.5 is seen, and 0 is one the model lacks
    depths: Array | None = None  # (KEYPOINTS,) m further from the camera than the hips


class PoseModel(Protocol):
    def find(self, rgb: NDArray[np.uint8]) -> list[Pose]:
        """Everyone in a picture, the best score first."""

    def follow(self, rgb: NDArray[np.uint8], last: Pose) -> Pose | None:
        """The person of `last` in the next frame of a video, at less cost than `find`."""
