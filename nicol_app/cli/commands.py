"""What each command of `nicol` runs. Each imports only what it needs, so `chat` needs no extras."""

import dataclasses
from argparse import Namespace
from collections.abc import Callable

from nicol_app.start.options import apply_options, read_layout
from nicol_core.profiles import Profile, load_profile


def _talking(arguments: Namespace, avatar: bool = False) -> Profile:
    from nicol_app.start.llm import chosen_profile

    return chosen_profile(vars(arguments), avatar)


def _robot(arguments: Namespace) -> int:
    from nicol_app.start.robot import run_robot

    profile = _talking(arguments, avatar=arguments.command == "avatar")
    body = apply_options(arguments.command, profile, vars(arguments))
    layout = read_layout(body, profile, vars(arguments))
    return run_robot(body, profile, not arguments.no_browser, layout)


def _chat(arguments: Namespace) -> int:
    from nicol_app.cli.chat import run_chat

    apply_options("sim", profile := _talking(arguments), {"log": arguments.log})
    return run_chat(profile, arguments.objects, arguments.jsonl)


def _replay(arguments: Namespace) -> int:
    from nicol_app.study.replay.run import Request, run_replay

    return run_replay(Request(*(getattr(arguments, f.name) for f in dataclasses.fields(Request))))


def _study(arguments: Namespace) -> int:
    from nicol_app.study.export import run_export

    return run_export(arguments.folder)


def _mcp(arguments: Namespace) -> int:
    from nicol_app.cli.mcp_server import run_mcp

    return run_mcp(arguments.port or load_profile(arguments.profile)["console"]["port"])


def _doctor(arguments: Namespace) -> int:
    from nicol_app.doctor.run import run_doctor

    return run_doctor(vars(arguments))


def _wrists(arguments: Namespace) -> int:
    from nicol_app.cli.wrists import run_wrists

    return run_wrists(load_profile(arguments.profile), arguments.host, arguments.bridge_port)


def _memory(arguments: Namespace) -> int:
    from nicol_app.cli.memory import run_memory
    from nicol_app.start.llm import embody_avatar

    profile = load_profile(arguments.profile)
    if arguments.avatar:
        embody_avatar(profile, None)
    return run_memory(profile, arguments.erase, arguments.json)


def _transcribe(arguments: Namespace) -> int:
    from nicol_app.cli.transcribe import run_transcribe

    return run_transcribe(load_profile(arguments.profile), arguments.files)


def _detect(arguments: Namespace) -> int:
    from nicol_app.cli.detect import run_detect

    profile = load_profile(arguments.profile)
    return run_detect(profile, arguments.image, arguments.labels, arguments.json, arguments.output)


# Each returns the exit status.
COMMANDS: dict[str, Callable[[Namespace], int]] = {
    **dict.fromkeys(("sim", "coppelia", "robot", "avatar"), _robot),
    "chat": _chat,
    "replay": _replay,
    "study": _study,
    "mcp": _mcp,
    "doctor": _doctor,
    "wrists": _wrists,
    "memory": _memory,
    "transcribe": _transcribe,
    "detect": _detect,
}
