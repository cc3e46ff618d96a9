"""BlazePose's two networks and a face detector, which Google ships inside its `mediapipe` wheel."""

from pathlib import Path

from nicol_core.errors import NicolError
from nicol_core.models import stored
from nicol_core.paths import user_path
from nicol_core.wheels import unpack_wheel

PEOPLE = "pose_detection.tflite"
FACES = "face_detection_full_range_sparse.tflite"
LANDMARKS = "pose_landmark_full.tflite"

_RELEASE = "0.10.14"  # Current releases carry no weights.
_MEMBERS = {
    f"mediapipe/modules/pose_detection/{PEOPLE}": (
        "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c"
    ),
    f"mediapipe/modules/face_detection/{FACES}": (
        "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1"
    ),
    f"mediapipe/modules/pose_landmark/{LANDMARKS}": (
        "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f"
    ),
}


def blazepose_folder(model: str) -> Path:
    """Where the networks are: in the folder `model` or, if that is empty, in the store."""
    if not model:
        return stored(f"mediapipe-pose-{_RELEASE}", _build)
    folder = user_path(model)
    if not all((folder / name).is_file() for name in (PEOPLE, FACES, LANDMARKS)):
        raise NicolError(
            f"For blazepose, people.model must be empty or a folder with {PEOPLE}, {FACES} "
            f"and {LANDMARKS}, not {model!r}."
        )
    return folder


def _build(target: Path, scratch: Path) -> None:
    unpack_wheel("mediapipe", _RELEASE, _MEMBERS, "the pose model", target, scratch)
