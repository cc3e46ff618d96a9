"""The `nicol` command."""

import argparse
import contextlib
import io
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from nicol_app.bodies import OPTIONS, Option, apply_options, read_layout
from nicol_app.refusals import REFUSALS, explain
from nicol_core.errors import NicolError

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_FOR_DOCTOR = ("host", "bridge_port", "eye", "calibration")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _add_options(parser: _Parser, options: Sequence[Option], browser: bool = True) -> None:
    def checked(option: Option) -> Callable[[str], object]:
        def read(text: str) -> object:
            try:
                return option.read(text)
            except NicolError as error:
                raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None

        return read

    if browser:
        parser.add_argument("--no-browser", action="store_true", help="do not open the console")
    for each in options:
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


def _parser() -> argparse.ArgumentParser:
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
        help="the model on that server; without --llm, a .gguf file or a SmolLM2 repository",
    )
    remembering = _Parser(add_help=False, parents=[talking])
    remembering.add_argument(
        "--remember", action="store_true", help="keep the memory across restarts"
    )

    parser = _Parser(prog="nicol", description="Talk and work with the NICOL robot.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for command, text in (
        ("sim", "the whole robot in MuJoCo"),
        ("coppelia", "the same in CoppeliaSim"),
        ("robot", "the same on hardware"),
    ):
        body = commands.add_parser(command, parents=[remembering], help=text)
        _add_options(body, OPTIONS[command])
    avatar = commands.add_parser("avatar", parents=[remembering], help="the XR assistant")
    avatar.add_argument(
        "world", nargs="?", metavar="SCENE", help="cubes (default), corridor, aircraft or a file"
    )
    _add_options(avatar, OPTIONS["avatar"])
    memory = commands.add_parser("memory", parents=[profile], help="list what is remembered")
    memory.add_argument("--erase", action="store_true", help="erase all of it")
    memory.add_argument("--json", action="store_true", help="list it as JSON")
    memory.add_argument("--avatar", action="store_true", help="the avatar's, not the robot's")
    doctor = commands.add_parser("doctor", parents=[profile], help="check a real robot's set-up")
    doctor.add_argument("--image", type=Path, metavar="FILE", help="in place of the eye's picture")
    doctor.add_argument(
        "--output", type=Path, metavar="FILE", help="for the picture with the table's outline"
    )
    _add_options(doctor, [each for each in OPTIONS["robot"] if each.name in _FOR_DOCTOR], False)
    chat = commands.add_parser("chat", parents=[remembering], help="the conversation alone, no ROS")
    chat.add_argument("--objects", default="", metavar="A,B", help="what lies on the table")
    chat.add_argument("--jsonl", action="store_true", help="JSON lines in, events out")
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


def _add_benches(bench: argparse.ArgumentParser, profile: _Parser, talking: _Parser) -> None:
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
    latency.add_argument("--alone", action="store_true", help="leave out the `paper` profile")
    asr = benches.add_parser("asr", parents=[profile, printed], help="how well does it hear?")
    asr.add_argument("folder", type=Path, metavar="DIR", help="clips and their transcripts.tsv")
    asr.add_argument(
        "--noise",
        type=Path,
        metavar="DIR",
        help="clips without speech (default: `noise` beside it)",
    )
    objects = benches.add_parser("objects", parents=[profile, printed], help="what does it see?")
    objects.add_argument(
        "folder", type=Path, nargs="?", metavar="DIR", help="real photos, annotated as in COCO"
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
    motion = benches.add_parser("motion", parents=[profile, printed], help="pointing and giving")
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


def _run(arguments: argparse.Namespace) -> int:
    """Each command imports only what it needs, so `chat` runs without the extras."""
    from nicol_app.llm import check_chat, embody_avatar, talking_profile
    from nicol_core.profiles import load_profile

    if arguments.command == "transcribe":
        from nicol_app.transcribe import run_transcribe

        return run_transcribe(load_profile(arguments.profile), arguments.files)
    if arguments.command == "detect":
        from nicol_app.detect import run_detect

        profile = load_profile(arguments.profile)
        return run_detect(
            profile, arguments.image, arguments.labels, arguments.json, arguments.output
        )
    if arguments.command == "doctor":
        from nicol_app.doctor import run_doctor

        apply_options("robot", profile := load_profile(arguments.profile), vars(arguments))
        return run_doctor(profile, arguments.image, arguments.output)
    if "llm" in arguments:
        profile = talking_profile(arguments.profile, arguments.llm, arguments.model)
    else:
        profile = load_profile(arguments.profile)
    given = vars(arguments)
    if arguments.command == "avatar" or given.get("avatar") or given.get("name") == "xr":
        embody_avatar(profile, given.get("world"))
    if given.get("remember"):
        profile["chat_manager"]["memory"] = "keep"
    if arguments.command == "memory":
        from nicol_app.memory import run_memory

        return run_memory(profile, arguments.erase, arguments.json)
    if "llm" in arguments:
        check_chat(profile)
    if arguments.command == "chat":
        from nicol_app.chat import run_chat

        return run_chat(profile, arguments.objects, arguments.jsonl)
    if arguments.command == "bench":
        from nicol_app.bench.run import run_bench

        return run_bench(profile, arguments)
    from nicol_app.robot import run_robot

    body = apply_options(arguments.command, profile, vars(arguments))
    return run_robot(body, profile, not arguments.no_browser, read_layout(body, profile, given))


def _interrupt(*_: object) -> NoReturn:
    for number in _ENDING:  # A second Ctrl-C must not cut the clean-up short.
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = _parser().parse_args(argv)
    for number in _ENDING:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, _interrupt)
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        return 0
    except REFUSALS as error:
        print(f"nicol: {explain(error)}", file=sys.stderr)
        return 1
