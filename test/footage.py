"""Videos and a calibration that stand in for cameras."""

from pathlib import Path

import av
import numpy as np

from nicol_core.profiles import load_profile


def video(path, rate=30, count=30, size=(64, 48), rotation=0):
    """Black, with a white top left quarter."""
    rgb = np.zeros((size[1], size[0], 3), np.uint8)
    rgb[: size[1] // 2, : size[0] // 2] = 255
    with av.open(f"file:{path}", "w", format="mp4") as container:
        stream = container.add_stream("mpeg4", rate, width=size[0], height=size[1])
        if rotation:
            stream.set_display_rotation(rotation)
        for _ in range(count):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())
    return str(path)


CALIBRATION = Path(__file__).parent / "cases/calibration.yaml"


def eye_profile(**settings):
    profile = load_profile()
    profile["eye"] |= {key: str(v) if isinstance(v, Path) else v for key, v in settings.items()}
    return profile
