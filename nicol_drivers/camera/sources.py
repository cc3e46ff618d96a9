"""Finds and decodes a webcam or a video file."""

import contextlib
import functools
import math
import os
import stat
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from nicol_core.errors import NicolError
from nicol_core.paths import user_path
from nicol_core.pictures import LIVE_RATE, LIVE_SIDE, Pace

_V4L2_MAJOR = 81  # Linux's number for video devices
_WEBCAM_SIZE = (640, 480)
# No playlists, which can name other files and addresses.
_FILE = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,ogg,flv,asf,gif,yuv4mpegpipe"}
_MOST_FLAWS = 100  # packets in a row that cannot be decoded


@dataclass(frozen=True)
class Source:
    path: Path
    live: bool  # a webcam
    size: tuple[int, int] = _WEBCAM_SIZE  # to ask a webcam for; its driver takes the nearest
    rate: float = LIVE_RATE  # pictures a second, at most


@dataclass(frozen=True)
class Shot:
    time: float  # s: in the video, or for a webcam since the epoch
    rgb: NDArray[np.uint8]
    full: Callable[[], NDArray[np.uint8]] | None = None  # makes it in the source's own resolution


def check_source(name: str) -> Source:
    """A webcam's number or device, or a video file, once a picture has been read from it."""
    first_picture(source := find_source(name))
    return source


def first_picture(source: Source, after: float = 0.0) -> NDArray[np.uint8]:
    """One picture. A webcam's is taken after so many seconds, in which it can set its exposure."""
    with contextlib.closing(shots(source)) as pictures:
        if (shot := next(pictures, None)) is None:
            raise NicolError(f"{source.path} holds no picture that can be read.")
        due = shot.time + (after if source.live else 0.0)
        while shot.time < due and (later := next(pictures, None)):
            shot = later
    return shot.rgb


def shots(source: Source) -> Generator[Shot, None, None]:
    """Upright, and as few and as small as a live camera's. Raises NicolError if reading fails."""
    try:
        with _open(source) as container:
            if (stream := container.streams.best("video")) is None:
                raise NicolError(f"{source.path} holds no video.")
            assert isinstance(stream, av.VideoStream)
            aspect = float(stream.sample_aspect_ratio or 1)
            period = 1 / float(stream.guessed_rate or 25)
            pace, time = Pace(), 0.0
            for frame in _frames(container, stream):
                time = time + period if frame.pts is None else frame.time
                if pace.allows(time * source.rate / LIVE_RATE):
                    upright = functools.partial(_upright, frame, aspect)
                    yield Shot(time, upright(LIVE_SIDE), functools.partial(upright, math.inf))
    except (av.FFmpegError, OSError) as error:
        what = f"the webcam {source.path}" if source.live else f"{source.path} as a video"
        raise NicolError(f"Cannot read {what}: {error.strerror}.") from None


def find_source(name: str, size: tuple[int, int] = _WEBCAM_SIZE, rate: float = LIVE_RATE) -> Source:
    path = Path(f"/dev/video{name}") if name.isdecimal() else user_path(name).absolute()
    try:
        status = path.stat()
    except (OSError, ValueError):
        if "://" in name:
            raise NicolError("The camera must be a webcam or a local file, not a URL.") from None
        webcams = ", ".join(sorted(map(str, Path("/dev").glob("video*")))) or "none"
        raise NicolError(f"There is no webcam or video file {path} (webcams: {webcams}).") from None
    live = stat.S_ISCHR(status.st_mode) and os.major(status.st_rdev) == _V4L2_MAJOR
    if not live and not stat.S_ISREG(status.st_mode):
        raise NicolError(f"{path} is neither a webcam nor a video file.")
    return Source(path, live, size, rate)


def _open(source: Source) -> InputContainer:
    if source.live:
        options = {"video_size": "{}x{}".format(*source.size), "timestamps": "abs"}
        return av.open(str(source.path), "r", format="v4l2", container_options=options)
    try:
        return av.open(
            f"file:{source.path}", "r", container_options=dict(_FILE), metadata_errors="replace"
        )
    except ValueError:  # FFmpeg's words for this say nothing.
        raise NicolError(f"{source.path} is not a readable video; use MP4, WebM or AVI.") from None


def _frames(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """Passes over a damaged frame, as a player does."""
    if stream.codec_context is None:
        raise NicolError("The video's codec is unsupported; use H.264.")
    stream.codec_context.thread_count = 1
    flaws = 0
    for packet in container.demux(stream):
        try:
            frames, flaws = stream.decode(packet), 0
        except av.InvalidDataError:
            frames, flaws = [], flaws + 1
            if flaws > _MOST_FLAWS:
                raise
        yield from frames


def _upright(frame: av.VideoFrame, aspect: float, side: float) -> NDArray[np.uint8]:
    size = np.array([frame.width * aspect, frame.height])
    width, height = np.rint(size * min(1, side / size.max())).clip(min=1).astype(int).tolist()
    rgb = frame.reformat(width, height, "rgb24", interpolation="AREA", threads=1).to_ndarray()
    return np.ascontiguousarray(np.rot90(rgb, round(frame.rotation / 90)), np.uint8)
