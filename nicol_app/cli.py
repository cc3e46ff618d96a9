"""The `nicol` command: its signals, its exit status, and one line for each fault."""

import io
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from nicol_app.refusals import REFUSALS, explain

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _run(argv: Sequence[str] | None) -> int:
    """Imports here, so that even a missing library is told in one line."""
    from nicol_app.arguments import command_parser
    from nicol_app.commands import COMMANDS

    arguments = command_parser().parse_args(argv)
    return COMMANDS[arguments.command](arguments)


def _interrupt(*_: object) -> NoReturn:
    for number in _ENDING:  # A second Ctrl-C must not cut the clean-up short.
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    for number in _ENDING:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, _interrupt)
    try:
        return _run(argv)
    except KeyboardInterrupt:
        return 0
    except REFUSALS as error:
        print(f"nicol: {explain(error)}", file=sys.stderr)
        return 1
