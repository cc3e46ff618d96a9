"""The benchmarks and their options."""

import argparse
import contextlib
from collections.abc import Callable
from pathlib import Path

from nicol_app.cli.arguments import Parser, profile_options, talking_options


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


def bench_parser() -> Parser:
    profile, talking = profile_options(), talking_options()
    bench = Parser(prog="nicol bench", description="Measure the robot.")
    benches = bench.add_subparsers(dest="name", required=True, metavar="NAME")
    printed = Parser(add_help=False)
    printed.add_argument("--json", action="store_true", help="the whole result, as JSON")
    scored = Parser(add_help=False, parents=[talking, printed])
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
    return bench
