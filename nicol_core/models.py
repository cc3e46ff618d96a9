"""The model store: each model is downloaded and converted once, and is then used offline."""

import contextlib
import errno
import hashlib
import importlib.util
import os
import re
import shutil
import sys
import urllib.request
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from http.client import HTTPException
from pathlib import Path

from filelock import FileLock, Timeout

from nicol_core.errors import NicolError
from nicol_core.paths import cache_dir

_TIMEOUT = 30.0  # s for which a download may stall
_TOO_LARGE = "Not enough free disk space"  # the hub client's warning
# By the words, since pip, NumPy and the libraries written in Rust give no error number.
_FULL = rf"No space left on device|Disk quota exceeded|\d+ requested and \d+ written|{_TOO_LARGE}"


class DownloadError(NicolError):
    """A host could not be reached, or would not serve a file."""


class NotStoredError(Exception):
    """Inside `inventory`: this model would have been downloaded or made."""


_INVENTORY: ContextVar[list[Path] | None] = ContextVar("inventory", default=None)


@contextlib.contextmanager
def inventory() -> Iterator[list[Path]]:
    """Inside it, `stored` makes nothing. The list gets each folder that is asked for."""
    token = _INVENTORY.set(folders := list[Path]())
    try:
        yield folders
    finally:
        _INVENTORY.reset(token)


def brief(error: Exception) -> str:
    """A library's message, cut to fit into one line."""
    return " ".join(str(error).split())[:200]


def require_extra(extra: str, module: str) -> None:
    if not importlib.util.find_spec(module):
        raise NicolError(
            f"The back end {extra} is not installed. Put NICOL_EXTRAS={extra} before ./run, "
            f"or use pip install '.[{extra}]'."
        )


def stored(name: str, build: Callable[[Path, Path], None]) -> Path:
    """The folder of the model `name`, made by `build(target, scratch)` if it is missing.

    The folder appears only when it is complete. `scratch` outlives an interruption, so finished
    downloads are not repeated. Put a version in `name` to retire what older code has built.
    """
    folder = cache_dir() / "models" / name.replace("/", "--")
    if (asked := _INVENTORY.get()) is not None:
        asked.append(folder)
        if not folder.is_dir():
            raise NotStoredError(name)
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _turn_at(name, folder):
            if not folder.is_dir():
                _tell(f"Preparing {name} (only this once)")
                _make(name, folder, build)
    except KeyboardInterrupt:
        _tell(f"\n{name} is not ready yet. The next start goes on with it.")
        raise
    except OSError as error:
        if _disk_is_full(error):
            raise NicolError(
                f"There is no room for {name} in {folder.parent}. Free some space, or set "
                "NICOL_CACHE to a folder on another disk."
            ) from error
        raise NicolError(f"Could not store {name} in {folder.parent}: {brief(error)}") from error
    return folder


def _turn_at(name: str, folder: Path) -> contextlib.AbstractContextManager[object]:
    lock = FileLock(folder.with_name(folder.name + ".lock"))
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        _tell(f"Waiting for another process, which is preparing {name}")
        return lock.acquire()


def _make(name: str, folder: Path, build: Callable[[Path, Path], None]) -> None:
    work = folder.with_name(folder.name + ".partial")
    target, scratch = work / "target", work / "scratch"
    shutil.rmtree(target, ignore_errors=True)  # of a process that was killed
    try:
        target.mkdir(parents=True)
        build(target, scratch)
        for path in [*target.rglob("*"), target]:  # A power cut must not leave hollow files.
            os.fsync(descriptor := os.open(path, os.O_RDONLY))
            os.close(descriptor)
        target.rename(folder)
    except Exception as error:
        if _disk_is_full(error):
            shutil.rmtree(work, ignore_errors=True)  # The user's other programs need room too.
            raise OSError(errno.ENOSPC, "No space left on device") from error
        if isinstance(error, NicolError | OSError | ImportError):
            raise
        shutil.rmtree(work, ignore_errors=True)  # A damaged download would fail every time.
        raise NicolError(
            f"Could not convert {name} ({brief(error)}). The next start downloads it afresh."
        ) from error
    finally:
        shutil.rmtree(target, ignore_errors=True)
    shutil.rmtree(work, ignore_errors=True)


def _disk_is_full(error: BaseException) -> bool:
    return bool(re.search(_FULL, str(error)))


def _tell(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def checkpoint_files(repository: str) -> list[str]:
    """The names of its weights: one safetensors file, or the shards of one."""
    files = files_of(repository)
    shards = [name for name in files if re.fullmatch(r"model-\d+-of-\d+\.safetensors", name)]
    return shards if shards and "model.safetensors" not in files else ["model.safetensors"]


def files_of(repository: str) -> list[str]:
    """The paths of the files in a Hugging Face repository."""
    from huggingface_hub import list_repo_files

    try:
        return list_repo_files(repository)
    except Exception as error:  # The hub's client raises its own, its transport's and the OS's.
        raise DownloadError(
            f"Could not download {repository} from Hugging Face: {brief(error)}"
        ) from error


def download(repository: str, names: Iterable[str], into: Path) -> None:
    """Fetch files of a Hugging Face repository, with progress on standard error."""
    from huggingface_hub import hf_hub_download

    for part in into.rglob("*.incomplete"):  # of a killed process; the client never resumes it
        part.unlink()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("error", _TOO_LARGE)  # It would go on until the disk is full.
            for name in names:
                hf_hub_download(repository, name, local_dir=into)
    except Exception as error:  # The hub's client raises its own, its transport's and the OS's.
        if _disk_is_full(error):
            raise
        raise DownloadError(
            f"Could not download {repository} from Hugging Face: {brief(error)}"
        ) from error


def download_url(url: str, file: Path, sha256: str = "") -> None:
    """Fetch one file, with progress on standard error."""
    from tqdm import tqdm

    file.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT) as source, file.open("wb") as sink:
            with tqdm(total=source.length, unit="B", unit_scale=True, mininterval=2) as progress:
                while block := source.read(1 << 20):
                    sink.write(block)
                    digest.update(block)
                    progress.update(len(block))
            missing = source.length
    except (OSError, HTTPException) as error:
        if _disk_is_full(error):
            raise
        raise DownloadError(f"Could not download {url}: {brief(error)}") from error
    if missing or (sha256 and digest.hexdigest() != sha256):
        raise DownloadError(f"The download of {url} is incomplete or damaged.")


def torch_file(url: str) -> Path:
    """A PyTorch file in the store, for one that is published without a checksum."""
    name = url.rpartition("/")[2]

    def build(target: Path, scratch: Path) -> None:
        download_url(url, target / name)
        with (target / name).open("rb") as file:
            if not file.read(2).startswith((b"PK", b"\x80")):  # an archive, or the older pickle
                raise DownloadError(f"What came from {url} is not a PyTorch file.")

    return stored(f"{name}-1", build) / name
