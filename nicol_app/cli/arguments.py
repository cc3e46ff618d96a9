"""The commands and options of `nicol`. Reading them loads no model and no ROS."""

import argparse
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NoReturn

from nicol_app.start.options import OPTIONS, Option
from nicol_core.errors import NicolError


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _add_options(parser: Parser, command: str, only: Collection[str] = ()) -> None:
    """Add the options of a command that starts a robot, or `only` some of them."""

    def checked(option: Option) -> Callable[[str], object]:
        def read(text: str) -> object:
            try:
                return option.read(text)
            except NicolError as error:
                raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None

        return read

    for each in OPTIONS[command]:
        if only and each.name not in only:
            continue
        flag = f"--{each.name.replace('_', '-')}"
        if each.metavar:
            parser.add_argument(flag, type=checked(each), metavar=each.metavar, help=each.help)
        else:
            parser.add_argument(flag, action="store_true", default=None, help=each.help)


def profile_options() -> Parser:
    profile = Parser(add_help=False)
    profile.add_argument(
        "--profile", default="default", metavar="NAME_OR_FILE", help="settings to use"
    )
    return profile


def talking_options() -> Parser:
    """The options of every command that holds a conversation."""
    talking = Parser(add_help=False, parents=[profile_options()])
    talking.add_argument(
        "--llm", metavar="URL", help="an OpenAI-compatible base URL; its key goes in NICOL_LLM_KEY"
    )
    talking.add_argument(
        "--model",
        metavar="NAME",
        help="the model on that server; without --llm, a name, GGUF repository or .gguf file",
    )
    talking.add_argument("--language", metavar="CODE", help="of the conversation, such as de")
    talking.add_argument("--persona", metavar="NAME_OR_FILE", help="who the robot is")
    return talking


def command_parser() -> argparse.ArgumentParser:
    profile, talking = profile_options(), talking_options()
    remembering = Parser(add_help=False, parents=[talking])
    remembering.add_argument(
        "--remember", action="store_true", help="keep the memory across restarts"
    )

    browsing = Parser(add_help=False)
    browsing.add_argument("--no-browser", action="store_true", help="do not open the console")

    parser = Parser(prog="nicol", description="Talk and work with the NICOL robot.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for command, text in (
        ("sim", "the whole robot in MuJoCo"),
        ("coppelia", "the same in CoppeliaSim"),
        ("robot", "the same on hardware"),
        ("avatar", "the XR assistant"),
    ):
        _add_options(
            commands.add_parser(command, parents=[remembering, browsing], help=text), command
        )
    commands.choices["avatar"].add_argument(
        "scene", nargs="?", metavar="SCENE", help="cubes (default), corridor, aircraft or a file"
    )
    chat = commands.add_parser("chat", parents=[remembering], help="the conversation alone, no ROS")
    chat.add_argument("--objects", default="", metavar="A,B", help="what lies on the table")
    chat.add_argument("--jsonl", action="store_true", help="JSON lines in, events out")
    _add_options(chat, "sim", ["log"])
    _add_replay(commands.add_parser("replay", parents=[browsing], help="play a log again"))
    study = commands.add_parser("study", help="work with the logs of a study")
    export = study.add_subparsers(dest="action", required=True, metavar="ACTION").add_parser(
        "export", help="a CSV row for each turn, on standard output"
    )
    export.add_argument("folder", type=Path, metavar="DIR", help="that of --log, or one log")
    mcp = commands.add_parser("mcp", parents=[profile], help="the running robot as an MCP server")
    _add_options(mcp, "sim", ["port"])
    _add_doctor(commands.add_parser("doctor", parents=[talking], help="check the set-up"))
    wrists = commands.add_parser("wrists", parents=[profile], help="check a real NICOL's wrists")
    _add_options(wrists, "robot", ["host", "bridge_port"])
    memory = commands.add_parser("memory", parents=[profile], help="list what is remembered")
    memory.add_argument("--erase", action="store_true", help="erase all of it")
    memory.add_argument("--json", action="store_true", help="list it as JSON")
    memory.add_argument("--avatar", action="store_true", help="the avatar's, not the robot's")
    commands.add_parser("bench", help="measure the robot")  # a program of its own
    transcribe = commands.add_parser("transcribe", parents=[profile], help="recordings to text")
    transcribe.add_argument("files", type=Path, nargs="+", metavar="FILE")
    detect = commands.add_parser("detect", parents=[profile], help="the objects in a photo")
    detect.add_argument("image", type=Path, metavar="IMAGE")
    detect.add_argument(
        "--labels", metavar="A,B", help="what to look for (default: the profile's vocabulary)"
    )
    detect.add_argument("--json", action="store_true", help="print the boxes as JSON")
    detect.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="for the picture with boxes (default: a new file here, or none with --json)",
    )
    return parser


def _add_replay(replay: Parser) -> None:
    replay.add_argument("file", type=Path, metavar="LOG", help="a file that --log has written")
    replay.add_argument(
        "--body",
        choices=("none", "running", "sim", "coppelia", "robot", "avatar"),
        help="none (default), the robot that is running at --port, or one to start",
    )
    _add_options(replay, "robot", ["port", "driver"])
    replay.add_argument("--llm", metavar="URL", help="ask this server, and show the differences")
    replay.add_argument("--model", metavar="NAME", help="likewise: its model, or a local one")
    replay.add_argument(
        "--profile", metavar="NAME_OR_FILE", help="likewise with these settings; or the body's"
    )
    replay.add_argument("--persona", metavar="NAME_OR_FILE", help="ask again as this persona")
    replay.add_argument("--json", action="store_true", help="the whole result, as JSON")


def _add_doctor(doctor: Parser) -> None:
    _add_options(doctor, "sim", ["port", "microphone", "speaker", "camera", "log"])
    _add_options(doctor, "robot", ["host", "bridge_port", "eye", "calibration"])
    doctor.add_argument("--image", type=Path, metavar="FILE", help="in place of the eye's picture")
    doctor.add_argument(
        "--output", type=Path, metavar="FILE", help="for the picture with the table's outline"
    )
    doctor.add_argument("--coppelia", action="store_true", help="check CoppeliaSim, at --host")
    _add_options(doctor, "coppelia", ["sim_port"])
