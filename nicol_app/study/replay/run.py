"""Sets up what a replay needs, and prints its result."""

import asyncio
import contextlib
import dataclasses
import json
import os
import socket
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nicol_app.start.console_client import Console
from nicol_app.start.llm import check_chat, choose_persona, embody_avatar, talking_profile
from nicol_app.start.options import apply_options
from nicol_app.start.terminal import printable, tell
from nicol_app.start.text_chat import open_chat
from nicol_app.study.reading import Log, read_log
from nicol_app.study.replay.bodies import NoBody, ReplayBody, WholeRobot
from nicol_app.study.replay.compare import Comparison, LogClock, compare, difference, summary
from nicol_app.study.replay.play import play
from nicol_chat.persona import load_persona
from nicol_chat.robot import Robot
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile, load_profile, write_profile
from nicol_core.settings.conversation import ChatSettings

_JSON_VERSION = 1
# A log never chooses a server, a model or a file to write.
_NOT_FROM_A_LOG = ("llm", "model", "memory_file", "warm_up", "wait_for", "visitors")


@dataclass(frozen=True)
class Request:
    """The arguments of `nicol replay`. None is one that was not given."""

    file: Path
    body: str | None
    profile: str | None
    llm: str | None
    model: str | None
    persona: str | None
    port: int | None
    driver: str | None
    no_browser: bool
    json: bool


def run_replay(request: Request) -> int:
    """Differences are a result. The exit status is 1 only if the log's end was not reached."""
    on_a_body = request.body not in (None, "none") or request.port is not None
    # With a body, the profile is that body's.
    comparing = bool(request.llm or request.model or request.persona) or (
        bool(request.profile) and not on_a_body
    )
    if comparing and request.body not in (None, "none"):
        raise NicolError(
            "The turns are asked again without a body; leave out --body, or the model or persona."
        )
    if request.driver and request.body != "robot":
        raise NicolError("--driver is only for --body robot.")
    log = read_log(request.file, tell)
    if not log.turns:
        raise NicolError(f"{log.path} holds no turn.")
    profile = talking_profile(request.profile or "default", request.llm, request.model)
    if comparing and not request.profile:
        local = not profile["chat_manager"]["llm"]
        profile["chat_manager"] |= _logged_settings(log, local, request.persona)
    choose_persona(profile, request.persona)
    if profile["chat_manager"]["memory"].lower() == "keep":  # The user's own stays out of it.
        profile["chat_manager"]["memory"] = "conversation"
    return _compare(log, profile, request) if comparing else _play(log, profile, request)


def _play(log: Log, profile: Profile, request: Request) -> int:
    name = request.body or ("none" if request.port is None else "running")
    with _body(name, log, profile, request) as body:
        turns = play(log, body, show=not request.json)
    whole = sum(turn.whole for turn in turns)
    if request.json:
        counts = {"turns": len(log.turns), "played": len(turns), "whole": whole}
        _print_json(log, body=name, summary=counts, turns=list(map(dataclasses.asdict, turns)))
    else:
        where = " No body was used; --body sim shows it on one." if name == "none" else ""
        tell(f"{whole} of {len(log.turns)} turns were carried out in full.{where}")
    if turns[-1].ended != "finished":
        raise NicolError(f"The replay ended in turn {turns[-1].turn}: {turns[-1].ended}.")
    return 0


@contextlib.contextmanager
def _body(name: str, log: Log, profile: Profile, request: Request) -> Iterator[ReplayBody]:
    if name == "running":
        yield WholeRobot(Console(request.port or profile["console"]["port"]))
        return
    with socket.socket() as nobody:
        # No model is loaded. The chat manager gets an address of ours at which none listens.
        nobody.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{nobody.getsockname()[1]}/v1"
        silent = {"llm": url, "warm_up": False, "queries_in_idle": False, "visitors": False}
        profile["chat_manager"] |= silent
        if name == "none":
            avatar = _avatar(log, profile, request)
            with asyncio.Runner() as runner:
                yield NoBody(ChatSettings(**profile["chat_manager"]), avatar, runner)
            return
        from nicol_app.start.robot import running_robot

        if name == "avatar":
            embody_avatar(profile, _scene(log, request))
        body = apply_options(name, profile, {"port": request.port, "driver": request.driver})
        screen = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        with running_robot(body, profile, browser=bool(screen) and not request.no_browser):
            console = Console(profile["console"]["port"])
            console.request("POST", "operator", {"enabled": True})
            yield WholeRobot(console)


def _compare(log: Log, profile: Profile, request: Request) -> int:
    def show(comparison: Comparison) -> None:
        if not request.json:
            print("", *difference(comparison), sep="\n", flush=True)

    avatar, clock = _avatar(log, profile, request), LogClock()
    check_chat(profile)
    chat_settings = profile["chat_manager"]
    model = chat_settings["model"] if chat_settings["llm"] else profile["llm"]["model"]
    model = model or "the server's model"
    with open_chat(profile, robot=avatar, clock=clock) as (chat, runner):
        if not request.json:
            print(printable(f"- {log.header.get('model') or 'the model'}, as logged"))
            print(printable(f"+ {model}"))
        comparisons = runner.run(compare(log, chat, clock, show))
    counts = summary(comparisons)
    if request.json:
        turns = list(map(dataclasses.asdict, comparisons))
        models = {"logged": log.header.get("model"), "asked": model}
        _print_json(log, models=models, summary=counts, turns=turns)
    else:
        print("\nOf {turns} turns, {same_actions} have the same actions".format(**counts), end="")
        print(f" and {counts['same_words']} the same words.")
        if None not in (times := counts["median_first_token_s"]).values():
            print("The first token came after {asked} s; in the log, {logged} s.".format(**times))
    if comparisons and comparisons[-1].asked[-1]["reason"] == "failed":
        cause = " ".join(e["text"] for e in comparisons[-1].asked if e["event"] == "error")
        raise NicolError(printable(f"Turn {comparisons[-1].turn} failed. {cause}"))
    return 0


def _logged_settings(log: Log, local: bool, persona: str | None) -> dict[str, object]:
    """The settings of the chat manager that this release knows, checked as a profile's are.

    `local` tells whether the model that is now asked is the local one.
    """
    keys = [key for key in load_profile()["chat_manager"] if key not in _NOT_FROM_A_LOG]
    if local == bool(log.header.get("llm")):  # How a model plans was chosen for the other kind.
        keys.remove("plan")
    logged = {key: value for key in keys if (value := log.setting("chat_manager", key)) is not None}
    if isinstance(log.header.get("persona"), str):  # It may have been chosen after the start.
        logged["persona"] = log.header["persona"]
    if persona:  # The logged one is not needed, and its file may be elsewhere.
        logged.pop("persona", None)
    with tempfile.TemporaryDirectory() as folder:
        write_profile({"chat_manager": logged}, file := Path(folder, "logged.yaml"))
        try:
            checked = load_profile(str(file))["chat_manager"]
            load_persona(checked["persona"])
        except NicolError as error:
            fault = str(error).removeprefix(f"{file}: ")
            raise NicolError(f"{log.path}, line 1: {fault} Name settings with --profile.") from None
    return {key: checked[key] for key in logged}


def _avatar(log: Log, profile: Profile, request: Request) -> Robot | None:
    """The avatar in its world as the scene begins, if the log is an avatar's."""
    if log.header.get("body") != "avatar":
        return None
    from nicol_avatar.body import AvatarBody
    from nicol_avatar.scenes import load_scene

    embody_avatar(profile, _scene(log, request))
    return AvatarBody(load_scene(profile["avatar"]["scene"]))


def _scene(log: Log, request: Request) -> str | None:
    scene = log.setting("avatar", "scene")
    return scene if isinstance(scene, str) and not request.profile else None


def _print_json(log: Log, **result: object) -> None:
    print(json.dumps({"version": _JSON_VERSION, "log": str(log.path), **result}))
