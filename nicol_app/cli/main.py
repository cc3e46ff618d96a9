"""The `nicol` command: its signals, its exit status, and one line for each fault."""

import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from nicol_app.start.refusals import REFUSALS, explain

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _run(argv: Sequence[str]) -> int:
    """Imports here, so that even a missing library is reported in one line."""
    if argv and argv[0] == "bench":  # The product imports no benchmark.
        os.execv(sys.executable, [sys.executable, "-Pm", "nicol_bench", *argv[1:]])
    from nicol_app.cli.arguments import command_parser
    from nicol_app.cli.commands import COMMANDS

    arguments = command_parser().parse_args(argv)
    return COMMANDS[arguments.command](arguments)


def _interrupt(*_: object) -> NoReturn:
    for number in _ENDING:  # A second Ctrl-C must not cut the clean-up short.
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(_run, sys.argv[1:] if argv is None else argv)


def run_command(command: Callable[[Sequence[str]], int], argv: Sequence[str]) -> int:
    """Return the exit status of `command`, which Ctrl-C may end and a refusal may fail."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    for number in _ENDING:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, _interrupt)
    try:
        return command(argv)
    except KeyboardInterrupt:
        return 0
    except REFUSALS as error:
        print(f"nicol: {explain(error)}", file=sys.stderr)
        return 1
