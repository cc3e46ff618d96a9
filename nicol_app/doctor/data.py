"""What cannot be made again: the memory, the taught objects and the logs. They are only read."""

import dataclasses
import json
import os
import shutil
from pathlib import Path

from nicol_app.doctor.checkup import Absent, Checkup
from nicol_app.doctor.machine import nearest
from nicol_core.errors import NicolError
from nicol_core.files import read_text
from nicol_core.paths import data_dir, user_path

_LEAST = 50_000_000  # bytes free
_LESSON_KEYS = {"version", "name", "colour", "span", "embeddings"}
_MOST_LESSON_BYTES = 5_000_000


def check_folder(_: Checkup) -> str:
    _check_room(data_dir(), "set NICOL_DATA to another folder")
    return f"{data_dir()} can be written."


def check_remembered(visit: Checkup) -> str:
    from nicol_chat.memory.memory import memory_path
    from nicol_chat.memory.store import MemoryFile
    from nicol_core.settings.conversation import ChatSettings

    settings, found = ChatSettings(**visit.profile["chat_manager"]), []
    for avatar in (False, True):
        path = memory_path(dataclasses.replace(settings, avatar=avatar))
        if entries := MemoryFile(path).read():
            found.append(f"{path} holds {len(entries)} {'entries' if entries[1:] else 'entry'}.")
    if not found:
        raise Absent("Nothing is kept; --remember keeps the memory across restarts.")
    return " ".join(found)


def check_taught(visit: Checkup) -> str:
    from nicol_core.settings.perception import ObjectSettings
    from nicol_perception.objects.backends import taught_folder

    folder, names = taught_folder(ObjectSettings(**visit.profile["objects"])), set()
    _check_room(folder, "set objects.taught to another folder")
    for file in sorted(f for f in folder.glob("[!.]*") if f.suffix.lower() == ".json"):
        try:
            lesson = json.loads(read_text(file, _MOST_LESSON_BYTES))
        except (ValueError, RecursionError):
            lesson = None
        if not isinstance(lesson, dict) or not lesson.keys() >= _LESSON_KEYS:
            raise NicolError(f"{file} is damaged. Move it away, and teach that object again.")
        names.add(str(lesson["name"]))
    if not names:
        raise Absent("No object has been taught.")
    return f"{folder} has {', '.join(sorted(names))}."


def check_log(visit: Checkup) -> str:
    if not (name := visit.profile["recorder"]["folder"]):
        raise Absent("No conversation is logged; --log DIR logs each.")
    free = _check_room(folder := user_path(name).absolute(), "choose another --log")
    return f"{folder} can be written, with {free / 1e9:.1f} GB free."


def _check_room(folder: Path, remedy: str) -> int:
    """The free bytes."""
    if not (there := nearest(folder)).is_dir() or not os.access(there, os.W_OK | os.X_OK):
        raise NicolError(f"Cannot write into {there}. Mend that, or {remedy}.")
    if (free := shutil.disk_usage(there).free) < _LEAST:
        raise NicolError(f"The disk of {folder} is full. Make room, or {remedy}.")
    return free
