"""Chooses between the local language model and the user's server."""

import contextlib
import os
import secrets
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nicol_actions.catalogue import all_skills
from nicol_app.start.ports import free_port
from nicol_app.start.terminal import tell
from nicol_chat.llm.client import KEY_VARIABLE, check_url
from nicol_chat.llm.prefixes import are_unread
from nicol_chat.llm.weights import gguf_file
from nicol_chat.memory.memory import check_memory
from nicol_chat.persona import load_persona
from nicol_chat.pictures.skills import describe
from nicol_core.errors import NicolError
from nicol_core.files import find_config
from nicol_core.languages import ENGLISH, find_language
from nicol_core.paths import config_dir, data_dir
from nicol_core.profiles import Profile, load_profile
from nicol_core.settings.conversation import ChatSettings
from nicol_core.skills import Skill
from nicol_perception.objects.skills import SKILLS

_LOOPBACK = "127.0.0.1"
_KNOWN_PORT = 8751


def offered_skills(grasping: bool = True) -> list[Skill]:
    """The skills that the nodes of the whole robot announce."""
    skills = all_skills(grasping)
    of_sight = [*SKILLS, describe]
    if taken := {skill.name.lower() for skill in skills} & {skill.name for skill in of_sight}:
        raise NicolError(f"Two installed skills are called {min(taken)}; rename or remove one.")
    return [*skills, *of_sight]


def talking_profile(name_or_file: str, llm: str | None, model: str | None) -> Profile:
    """A profile with `--llm` and `--model` applied, checked before anything slow starts."""
    profile = load_profile(name_or_file)
    profile["recorder"]["profile"] = name_or_file
    chat = profile["chat_manager"]
    chat["llm"] = llm or chat["llm"]
    if chat["llm"]:
        check_url(chat["llm"])
    if model:
        (chat if chat["llm"] else profile["llm"])["model"] = model
    load_persona(chat["persona"])
    offered_skills()
    return profile


def chosen_profile(chosen: Mapping[str, Any], avatar: bool) -> Profile:
    """The profile of a command or launch file that talks, checked before anything slow starts."""
    name = chosen.get("profile") or "default"
    profile = talking_profile(name, chosen.get("llm"), chosen.get("model"))
    choose_persona(profile, chosen.get("persona"))
    if avatar:
        embody_avatar(profile, chosen.get("scene"))
    if chosen.get("remember"):
        profile["chat_manager"]["memory"] = "keep"
    _set_language(profile, chosen.get("language") or profile["chat_manager"]["language"])
    check_chat(profile)
    return profile


def choose_persona(profile: Profile, name_or_file: str | None) -> None:
    if name_or_file:
        load_persona(name_or_file)
        path = find_config("personas", name_or_file)
        shipped = path.parent == config_dir() / "personas"
        profile["chat_manager"]["persona"] = path.stem if shipped else str(path.absolute())


def _set_language(profile: Profile, code: str) -> None:
    """The voice follows once it is fetched."""
    find_language(code)
    profile["chat_manager"]["language"] = code
    if code != ENGLISH:
        profile["asr"] |= {"language": code, "translate": False}
        if profile["speech"]["backend"] != "piper":
            raise NicolError("Only speech.backend: piper has other languages than English.")


def check_chat(profile: Profile) -> None:
    """Check the conversation's settings with all options in, before anything slow starts."""
    check_memory(ChatSettings(**profile["chat_manager"]))


def embody_avatar(profile: Profile, scene: str | None) -> None:
    """A persona that the user has chosen stays."""
    chat = profile["chat_manager"]
    chat["persona"] = "avatar" if chat["persona"] == "default" else chat["persona"]
    chat["avatar"] = True
    profile["avatar"]["scene"] = scene or profile["avatar"]["scene"]


def use_local_llm(profile: Profile, server: bool = True, client: bool = True) -> dict[str, str]:
    """Point the chat manager at the local server. Both need the returned environment.

    Where only one of the two is to start, they meet on a known port, with a lasting key.
    """
    llm, together = profile["llm"], server and client
    llm["port"] = llm["port"] or (0 if together else _KNOWN_PORT)
    if server:
        llm["port"] = free_port(_LOOPBACK, llm["port"], "llm.port")
        llm["model"] = str(gguf_file(llm["model"]))
        if are_unread(Path(llm["model"])):
            tell("The language model first reads its prompts, which can take minutes (only once).")
    profile["chat_manager"] |= {"llm": f"http://{_LOOPBACK}:{llm['port']}/v1", "warm_up": True}
    chat = profile["chat_manager"]
    if chat["plan"] == "auto" and chat["hints"] and chat["grammar"]:
        chat["plan"] = "first"
    if chat["pictures"] == "auto":  # This server takes none.
        chat["pictures"] = "local"
    key = secrets.token_urlsafe() if together else os.environ.get(KEY_VARIABLE) or _lasting_key()
    return {KEY_VARIABLE: key}


def _lasting_key() -> str:
    file = data_dir() / "llm-key"
    try:
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            # The link appears whole and private, and of two starts at once only one makes it.
            with (
                tempfile.NamedTemporaryFile("w", dir=file.parent) as new,
                contextlib.suppress(FileExistsError),
            ):
                print(secrets.token_urlsafe(), file=new, flush=True)
                os.link(new.name, file)
        return file.read_text(errors="replace").strip()
    except OSError as error:
        raise NicolError(f"Cannot keep the LLM's key in {file}: {error.strerror}.") from None
