"""Reading the pictures that users have, and the limits of those from their cameras."""

import io
import math
import stat
import warnings
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from nicol_core.errors import NicolError

MAX_PIXELS = 100_000_000
LIVE_SIDE = 640  # px, the longer side of a frame of the user's camera
LIVE_RATE = 15  # such frames a second

# Pillow knows more, but hands some of those to other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM")
_WHITES = (1, 255, 4095, 65535)  # A deep grey picture does not say how many of its bits it uses.
# By EXIF orientation. `ImageOps.exif_transpose` also rewrites the metadata, and fails on odd tags.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Pace:
    """Thins frames out to `LIVE_RATE`, and bears some jitter."""

    def __init__(self) -> None:
        self._due = -math.inf

    def allows(self, time: float) -> bool:
        period, late = 1 / LIVE_RATE, time - self._due
        if -1 < late < -period / 3:  # Much earlier, the clock has been set back.
            return False
        self._due = (self._due if abs(late) < period else time) + period
        return True


def read_picture(path: Path) -> NDArray[np.uint8]:
    """RGB (height, width, 3), upright as a viewer shows it, and white where it is transparent."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for its writer.
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
            raise NicolError(f"{path} is {kind}, not a picture file.")
        if not status.st_size:
            raise NicolError(f"{path} is empty.")
        with path.open("rb") as file:
            return decode_picture(file, str(path))
    except OSError as error:
        raise NicolError(f"Cannot read {path}: {error.strerror}.") from None


def decode_picture(file: IO[bytes], name: str, most_pixels: int = MAX_PIXELS) -> NDArray[np.uint8]:
    """Like `read_picture`, for an open file. A refusal calls the file by `name`."""
    too_large = f"{name} has more than {most_pixels / 1e6:g} megapixels; scale it down."
    Image.init()
    # Pillow warns of sizes below our limit, and of flaws in metadata that do no harm.
    with warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(file, formats=[f for f in _FORMATS if f in Image.OPEN]) as picture:
                if picture.width * picture.height > most_pixels:
                    raise NicolError(too_large)
                picture.load()
                return np.array(_upright(_rgb(picture), picture))
        except NicolError:
            raise
        except Image.DecompressionBombError:
            raise NicolError(too_large) from None
        except UnidentifiedImageError:
            raise NicolError(f"{name} is not a readable picture; use JPEG or PNG.") from None
        except Exception as error:  # Each decoder has its own kinds.
            raise NicolError(f"{name} is damaged or cut short ({error}).") from None


def _rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):  # Pillow would clip these at 255.
        levels = np.nan_to_num(np.asarray(picture, np.float32), posinf=0).clip(min=0)
        brightest = levels.max()
        white = next((each for each in _WHITES if brightest <= each), brightest)
        return Image.fromarray(np.rint(levels * (255 / white)).astype(np.uint8)).convert("RGB")
    if picture.has_transparency_data:
        rgba, paper = picture.convert("RGBA"), Image.new("RGB", picture.size, "white")
        paper.paste(rgba, mask=rgba)
        return paper
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def _upright(rgb: Image.Image, original: Image.Image) -> Image.Image:
    try:
        turn = _TURNS.get(original.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Viewers, too, show a photo whose EXIF is broken.
        return rgb
    return rgb if turn is None else rgb.transpose(turn)


def encode_jpeg(picture: Image.Image, quality: int = 88) -> bytes:
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=quality)
    return jpeg.getvalue()


def cut_from(rgb: NDArray[np.uint8], box: NDArray[np.float64], side: int) -> Image.Image:
    """The part within a box, given as shares of the picture, at most `side` px long."""
    corners = np.reshape(box, (2, 2)) * rgb.shape[1::-1]
    (left, top), (right, bottom) = np.floor(corners[0]).astype(int), np.ceil(corners[1]).astype(int)
    part = Image.fromarray(rgb[top:bottom, left:right])
    part.thumbnail((side, side))
    return part
