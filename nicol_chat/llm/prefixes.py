"""Where llama.cpp keeps what it has read of the prompts' openings, from one start to the next."""

import hashlib
from importlib import metadata
from pathlib import Path

from nicol_core.paths import cache_dir

_KEPT = 10  # files, of 50 to 200 MB each with the default model


def prepared_folder(model: Path) -> Path | None:
    """This model's, with only the newest files of all models left. None if it cannot be made."""
    try:
        (folder := _folder(model)).mkdir(parents=True, exist_ok=True)
        for old in sorted(folder.parent.glob("*/*"), key=lambda f: f.stat().st_mtime)[:-_KEPT]:
            old.unlink()
    except OSError:
        return None
    return folder


def are_unread(model: Path) -> bool:
    """Whether none is stored for this model."""
    try:
        return not any(_folder(model).glob("*"))
    except (OSError, metadata.PackageNotFoundError):
        return False


def is_missing(model: Path, name: str) -> bool:
    """Whether our server lacks that stored prefix. Another server's files cannot be seen."""
    try:
        return (folder := _folder(model)).is_dir() and not (folder / name).exists()
    except (OSError, metadata.PackageNotFoundError):
        return False


def _folder(model: Path) -> Path:
    identity = f"{model.resolve()} {model.stat().st_mtime_ns} {metadata.version('xllamacpp')}"
    return cache_dir() / "openings" / hashlib.sha256(identity.encode()).hexdigest()[:16]
