"""Whether and where conversations are logged, and what each log says about its run."""

import contextlib
import json
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from nicol_chat.llm.client import check_url
from nicol_core.errors import NicolError
from nicol_core.paths import user_path
from nicol_core.profiles import Profile
from nicol_core.settings.conversation import LogSettings

_UNLOGGED = ("console", "recorder")  # They say nothing about the conversation, and name secrets.


def prepare_log(body: str, profile: Profile) -> bool:
    """Whether logging is on. Call it before the starter writes the local server into `profile`."""
    settings = LogSettings(**profile["recorder"])
    media = settings.media if body != "none" else []
    if not settings.folder:
        if media:
            raise NicolError("--record stores beside the log, so it needs --log DIR.")
        return False
    folder = made_folder(settings)
    logged = {node: dict(values) for node, values in profile.items() if node not in _UNLOGGED}
    chat = logged["chat_manager"]
    if chat["llm"]:  # Some services take the key in the path or the query.
        chat["llm"] = str(check_url(chat["llm"]).origin())
    about = {
        "release": _release(),
        "body": body,
        "profile": settings.profile,
        "llm": chat["llm"],
        "model": (chat if chat["llm"] else logged["llm"])["model"],
        "media": media,
        "settings": logged,
    }
    profile["recorder"] |= {"folder": str(folder), "about": json.dumps(about)}
    recording = f", and RECORDING {' and '.join(media)}," if media else ""
    print(f"Logging each conversation{recording} in {folder}", file=sys.stderr, flush=True)
    return True


def _release() -> str:
    with contextlib.suppress(metadata.PackageNotFoundError):
        return metadata.version("nicol_chat")
    return ""


def made_folder(settings: LogSettings) -> Path:
    """Make the logs' folder. Raises NicolError unless a file can be made in it."""
    folder = user_path(settings.folder).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, ValueError) as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.args[-1]
        raise NicolError(f"Cannot log into {folder}: {reason}. Choose another --log.") from None
    return folder
