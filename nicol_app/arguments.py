"""The commands and options of `nicol`. Reading them loads no model and no ROS."""

import argparse
import contextlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NoReturn

from nicol_app.bodies import OPTIONS, Option
from nicol_core.errors import NicolError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _add_options(parser: _Parser, command: str, only: Collection[str] = ()) -> None:
    """Those of a command that starts a robot, or `only` some of them."""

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


def _count(most: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to {most}")
        return int(text)

    return count


def _minutes(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(text) <= 600:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 600")


def command_parser() -> argparse.ArgumentParser:
    profile = _Parser(add_help=False)
    profile.add_argument(
        "--profile", default="default", metavar="NAME_OR_FILE", help="settings to use"
    )
    talking = _Parser(add_help=False, parents=[profile])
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
    remembering = _Parser(add_help=False, parents=[talking])
    remembering.add_argument(
        "--remember", action="store_true", help="keep the memory across restarts"
    )

    browsing = _Parser(add_help=False)
    browsing.add_argument("--no-browser", action="store_true", help="do not open the console")

    parser = _Parser(prog="nicol", description="Talk and work with the NICOL robot.")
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
    _add_benches(commands.add_parser("bench", help="measure the robot"), profile, talking)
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


def _add_replay(replay: _Parser) -> None:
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


def _add_doctor(doctor: _Parser) -> None:
    _add_options(doctor, "sim", ["port", "microphone", "speaker", "camera", "log"])
    _add_options(doctor, "robot", ["host", "bridge_port", "eye", "calibration"])
    doctor.add_argument("--image", type=Path, metavar="FILE", help="in place of the eye's picture")
    doctor.add_argument(
        "--output", type=Path, metavar="FILE", help="for the picture with the table's outline"
    )
    doctor.add_argument("--coppelia", action="store_true", help="check CoppeliaSim, at --host")
    _add_options(doctor, "coppelia", ["sim_port"])


def _add_benches(bench: _Parser, profile: _Parser, talking: _Parser) -> None:
    benches = bench.add_subparsers(dest="name", required=True, metavar="NAME")
    printed = _Parser(add_help=False)
    printed.add_argument("--json", action="store_true", help="the whole result, as JSON")
    scored = _Parser(add_help=False, parents=[talking, printed])
    grounding = benches.add_parser("grounding", parents=[scored], help="is it true to the table?")
    grounding.add_argument("file", type=Path, nargs="?", metavar="FILE", help="cases as JSON lines")
    for name, text in (("chat", "the paper's chat analysis"), ("guess", "Guess My Object")):
        benches.add_parser(name, parents=[scored], help=text).add_argument(
            "--trials", type=_count(100), default=5, metavar="N", help="of each (default 5)"
        )
    benches.add_parser("memory", parents=[scored], help="a long conversation").add_argument(
        "--turns", type=_count(10_000), default=500, metavar="N", help="(default 500)"
    )
    xr = benches.add_parser("xr", parents=[scored], help="does the avatar do as it is told?")
    xr.add_argument("file", type=Path, nargs="?", metavar="FILE", help="cases as JSON lines")
    xr.add_argument("--scenario", metavar="NAME", help="only cubes, corridor or aircraft")
    latency = benches.add_parser("latency", parents=[scored], help="how soon does it answer?")
    latency.add_argument(
        "--trials", type=_count(100), default=16, metavar="N", help="requests (default and most 16)"
    )
    latency.add_argument("--alone", action="store_true", help="leave out the peer")
    latency.add_argument(
        "--peer",
        choices=("pipecat", "paper"),
        help="to compare with (default: pipecat if it is installed, else the `paper` profile)",
    )
    benches.add_parser("soak", parents=[scored], help="does it stay up?").add_argument(
        "--minutes", type=_minutes, default=30.0, metavar="M", help="(default 30)"
    )
    asr = benches.add_parser("asr", parents=[profile, printed], help="how well does it hear?")
    asr.add_argument("folder", type=Path, metavar="DIR", help="clips and their transcripts.tsv")
    asr.add_argument(
        "--noise",
        type=Path,
        metavar="DIR",
        help="clips without speech (default: `noise` beside it)",
    )
    stop = benches.add_parser("stop", parents=[profile, printed], help='does it hear "stop"?')
    stop.add_argument("folder", type=Path, metavar="DIR", help="words and their transcripts.tsv")
    objects = benches.add_parser("objects", parents=[profile, printed], help="what does it see?")
    objects.add_argument(
        "folders",
        type=Path,
        nargs="*",
        metavar="DIR",
        help="meshes, or photos annotated as in COCO",
    )
    objects.add_argument(
        "--tables", type=_count(1000), default=100, metavar="N", help="simulated (default 100)"
    )
    objects.add_argument(
        "--minutes",
        type=_minutes,
        default=10.0,
        metavar="M",
        help="of looking around and pointing (default 10; 0 leaves that out)",
    )
    people = benches.add_parser("people", parents=[profile, printed], help="keypoint accuracy")
    people.add_argument("folder", type=Path, metavar="DIR", help="photos, annotated as in COCO")
    motion = benches.add_parser(
        "motion", parents=[profile, printed], help="pointing, giving, picking and putting"
    )
    motion.add_argument("meshes", nargs="?", type=Path, metavar="DIR", help="meshes to pick up too")
    motion.add_argument(
        "--tables", type=_count(10_000), default=200, metavar="N", help="simulated (default 200)"
    )
    motion.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help="for the map of reach (default: a new file here)",
    )
    gestures = benches.add_parser("gestures", parents=[printed], help="does it find the waves?")
    gestures.add_argument("file", type=Path, metavar="FILE", help="sequences as JSON lines")
    gestures.set_defaults(profile="default")
