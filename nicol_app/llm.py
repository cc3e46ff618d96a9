"""Chooses between the local language model and the user's server."""

import secrets
import socket

from nicol_actions.catalogue import all_skills
from nicol_chat.llm.client import KEY_VARIABLE, check_url
from nicol_chat.llm.weights import gguf_file
from nicol_chat.memory.memory import check_memory
from nicol_chat.persona import load_persona
from nicol_chat.settings import ChatSettings
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile, load_profile
from nicol_core.skills import Skill
from nicol_perception.objects.skills import SKILLS


def offered_skills() -> list[Skill]:
    """Those that the nodes of the whole robot announce."""
    skills = all_skills()
    if taken := {skill.name.lower() for skill in skills} & {skill.name for skill in SKILLS}:
        raise NicolError(f"Two installed skills are called {min(taken)}; rename or remove one.")
    return [*skills, *SKILLS]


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


def check_chat(profile: Profile) -> None:
    """Once all options are in the profile, and before anything slow starts."""
    check_memory(ChatSettings(**profile["chat_manager"]))


def embody_avatar(profile: Profile, scene: str | None) -> None:
    """A persona that the user has chosen stays."""
    chat = profile["chat_manager"]
    chat["persona"] = "avatar" if chat["persona"] == "default" else chat["persona"]
    chat["avatar"] = True
    profile["avatar"]["scene"] = scene or profile["avatar"]["scene"]


def use_local_llm(profile: Profile) -> dict[str, str]:
    """Point the chat manager at the local server. Both need the returned environment."""
    server = profile["llm"]
    server["model"] = str(gguf_file(server["model"]))
    if not server["port"]:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            server["port"] = probe.getsockname()[1]
    profile["chat_manager"] |= {"llm": f"http://127.0.0.1:{server['port']}/v1", "warm_up": True}
    return {KEY_VARIABLE: secrets.token_urlsafe()}
