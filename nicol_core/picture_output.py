"""Where a command writes a picture. It replaces only a file that the user has named."""

import contextlib
import itertools
import os
from pathlib import Path

from nicol_core.errors import NicolError

_SUFFIXES = (".jpg", ".jpeg", ".png")


def check_output(output: Path | None, photo: Path | None = None) -> None:
    """Without an `output`, checks that a new picture can be made here."""
    if output and (output.suffix.lower() not in _SUFFIXES or output.is_dir()):
        raise NicolError(f"--output must be a file that ends in {', '.join(_SUFFIXES)}.")
    if output and photo and output.exists() and output.samefile(photo):
        raise NicolError("--output would overwrite the photo itself; choose another file.")
    folder = (output.parent if output else Path()).absolute()
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise NicolError(f"Cannot write into {folder}; choose another place with --output.")


def new_picture(stem: str, suffix: str = ".jpg") -> Path:
    """An empty file in the working directory, numbered if the name is taken."""
    for number in itertools.count(1):
        path = Path(f"{stem}{f'-{number}' if number > 1 else ''}{suffix}")
        with contextlib.suppress(FileExistsError):
            path.touch(exist_ok=False)
            break
    return path
