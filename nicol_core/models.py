"""The model store: each model is downloaded and converted once, and is then used offline."""

import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from nicol_core.errors import NicolError
from nicol_core.paths import cache_dir


class DownloadError(NicolError):
    """The hub could not be reached, or would not serve a file."""


def stored(name: str, build: Callable[[Path, Path], None]) -> Path:
    """The folder of the model `name`, made by `build(target, scratch)` if it is missing.

    The folder appears only when it is complete. `scratch` outlives a failed attempt, so finished
    downloads are not repeated. Put a version in `name` to retire what older code has built.
    """
    folder = cache_dir() / "models" / name.replace("/", "--")
    if folder.is_dir():
        return folder
    work = folder.with_name(folder.name + ".partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(folder.name + ".lock")):
            if not folder.is_dir():
                print(f"Preparing {name} (only this once)", file=sys.stderr, flush=True)
                shutil.rmtree(work / "target", ignore_errors=True)
                (work / "target").mkdir(parents=True)
                build(work / "target", work / "scratch")
                (work / "target").rename(folder)
                shutil.rmtree(work)
    except OSError as error:
        raise NicolError(f"Could not store {name} in {folder.parent}: {error}") from error
    return folder


def download(repository: str, names: Iterable[str], into: Path) -> None:
    """Fetch files of a Hugging Face repository, with progress on standard error."""
    from huggingface_hub import hf_hub_download

    try:
        for name in names:
            hf_hub_download(repository, name, local_dir=into)
    except Exception as error:  # The hub's client raises its own, its transport's and the OS's.
        reason = " ".join(str(error).split())[:200]
        raise DownloadError(
            f"Could not download {repository} from Hugging Face: {reason}"
        ) from error
