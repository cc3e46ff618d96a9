"""The models that the profile names. Nothing is downloaded, and no weights are loaded."""

import contextlib
import importlib
from collections.abc import Callable

from nicol_app.doctor.checkup import Absent, Checkup
from nicol_core.errors import NicolError


class _ToCome(Absent):
    pass


def check_language(visit: Checkup) -> str:
    if not visit.local_llm:
        raise Absent("The server has the model.")
    from nicol_chat.llm.weights import gguf_file

    def fetch() -> None:
        with (path := gguf_file(model)).open("rb") as file:
            if file.read(4) != b"GGUF":
                raise NicolError(f"{path} is no GGUF file; delete its folder, or name another.")

    return _look(model := visit.profile["llm"]["model"], fetch, "xllamacpp")


def check_hearing(visit: Checkup) -> str:
    from nicol_core.settings.perception import HearingSettings
    from nicol_perception.hearing.backends import fetch_engine

    settings = HearingSettings(**visit.profile["asr"])
    library = "ctranslate2" if settings.backend == "faster-whisper" else ""
    return _look(settings.model, lambda: fetch_engine(settings), library)


def check_voice(visit: Checkup) -> str:
    from nicol_actions.speech.voice import fetch_voice
    from nicol_core.settings.actions import VoiceSettings

    settings = VoiceSettings(**visit.profile["speech"])
    library = "piper" if settings.backend == "piper" else ""
    return _look(settings.voice or settings.backend, lambda: fetch_voice(settings), library)


def check_objects(visit: Checkup) -> str:
    from nicol_core.settings.perception import ObjectSettings
    from nicol_perception.objects.backends import fetch_model

    settings = ObjectSettings(**visit.profile["objects"])
    return _look(settings.model or settings.backend, lambda: fetch_model(settings), "")


def check_people(visit: Checkup) -> str:
    from nicol_core.settings.perception import PeopleSettings
    from nicol_perception.people.backends import fetch_pose_model

    settings = PeopleSettings(**visit.profile["people"])
    library = "ai_edge_litert.interpreter" if settings.backend == "blazepose" else ""
    return _look(settings.model or settings.backend, lambda: fetch_pose_model(settings), library)


def to_come(visit: Checkup, check: Callable[[Checkup], str]) -> bool:
    """Whether that model is still to be downloaded. Any fault is for its own line."""
    with contextlib.suppress(Exception):
        try:
            check(visit)
        except _ToCome:
            return True
    return False


def _look(name: str, fetch: Callable[[], None], library: str) -> str:
    """`library` runs the model, and is loaded to see that it can be."""
    from nicol_core.models import NotStoredError, inventory

    if library:
        importlib.import_module(library)
    try:
        with inventory() as folders:
            fetch()
    except NotStoredError as missing:
        raise _ToCome(f"The first start downloads {missing}, and needs the network.") from None
    size = 0
    for folder in folders:
        sizes = [file.stat().st_size for file in folder.rglob("*") if file.is_file()]
        if not sizes or not all(sizes):
            raise NicolError(f"{folder} is damaged. Delete it; the next start fetches it again.")
        size += sum(sizes)
    return f"{name} is there, {size / 1e6:,.0f} MB." if size else f"{name} is there."
