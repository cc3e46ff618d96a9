"""A camera's pictures as H.264 in Matroska, which still plays if it was never closed."""

import contextlib
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from nicol_app.study.logfile import PRIVATE
from nicol_core.pictures import LIVE_RATE, LIVE_SIDE, Pace

_MILLISECOND = Fraction(1, 1000)
_CONTAINER = {"cluster_time_limit": "1000", "flush_packets": "1"}  # A kill loses a second or two.
_CODEC = {"preset": "superfast", "tune": "zerolatency", "crf": "26", "threads": "1"}


class Videotrack:
    def __init__(self, path: Path, shape: tuple[int, ...], start: float) -> None:
        """Pictures are scaled like the first, of that `shape`. The file's time 0 is `start`."""
        path.touch(PRIVATE, exist_ok=False)
        self._container = av.open(f"file:{path}", "w", "matroska", container_options=_CONTAINER)
        self._stream = self._container.add_stream("libx264", LIVE_RATE, dict(_CODEC))
        scale = min(1, LIVE_SIDE / max(shape[:2]))
        self._stream.height, self._stream.width = (max(2, int(n * scale) & ~1) for n in shape[:2])
        self._stream.codec_context.time_base = _MILLISECOND
        self._start, self._last, self._pace = start, -1, Pace()

    def add(self, rgb: NDArray[np.uint8], time: float) -> None:
        moment = round((time - self._start) / _MILLISECOND)
        if moment > self._last and self._pace.allows(time):
            frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
            frame = frame.reformat(self._stream.width, self._stream.height, "yuv420p", threads=1)
            frame.pts, frame.time_base, self._last = moment, _MILLISECOND, moment
            self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        with contextlib.suppress(OSError, av.FFmpegError), self._container:  # The disk is full.
            self._container.mux(self._stream.encode())
