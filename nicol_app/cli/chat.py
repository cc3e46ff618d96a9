"""`nicol chat`: the chat manager alone in a terminal, with no ROS and no body."""

import asyncio
import concurrent.futures
import contextlib
import functools
import itertools
import json
import signal
import sys
import threading
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TextIO

from nicol_app.start.terminal import event_line, tell
from nicol_app.start.text_chat import Chat, Line, in_a_row, open_chat, parse_line
from nicol_app.study.journal import Journal
from nicol_app.study.preparation import prepare_log
from nicol_chat.turns.events import Event
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile
from nicol_core.scene import TableObject
from nicol_core.settings.conversation import LogSettings

_MAX_LINE = 1_000_000  # characters


def run_chat(profile: Profile, names: str, jsonl: bool) -> int:
    """The exit status: 1 if a line was refused."""
    table = in_a_row([name.strip() for name in names.split(",") if name.strip()])
    journal = None

    def on_event(event: Event) -> None:
        if journal:
            journal.event(event)
        (_print_json if jsonl else _print_text)(event)

    def on_line(line: Line) -> None:
        if journal:
            _log_line(journal, line, table)

    with contextlib.ExitStack() as stack:
        if prepare_log("none", profile):
            journal = Journal(LogSettings(**profile["recorder"]), tell)
            stack.callback(journal.close)
            journal.see_table(table)
        chat, runner = stack.enter_context(open_chat(profile, table, on_event))
        return _run_until_ctrl_c(runner, _converse(chat, jsonl, on_line))


def _run_until_ctrl_c(runner: asyncio.Runner, work: Coroutine[Any, Any, int]) -> int:
    """With Python's own handler in place, the runner cancels the work first.

    Ours would raise in the midst of the event loop, whose tasks may then never end.
    """
    ours = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return runner.run(work)
    finally:
        signal.signal(signal.SIGINT, ours)


def _log_line(journal: Journal, line: Line, first_table: Sequence[TableObject]) -> None:
    if line.reset:
        journal.reset()
        journal.see_table(first_table)
    if line.objects is not None:
        journal.see_table(line.objects)
    if line.status:
        journal.note("status", text=line.status)


async def _converse(chat: Chat, jsonl: bool, on_line: Callable[[Line], None]) -> int:
    # Never closed, as that would wait for a read that Ctrl-C has left behind.
    source = open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False)  # noqa: SIM115
    status = 0
    for number in itertools.count(1):
        if not jsonl and sys.stdin.isatty():
            print("you> ", end="", file=sys.stderr, flush=True)
        chat.conversation.rest()
        line = await _next_line(source)
        if not line:
            break
        if len(line) == _MAX_LINE:
            raise NicolError(f"Line {number} is longer than {_MAX_LINE:,} characters.")
        try:
            if line.strip():
                await (_apply(line, chat, on_line) if jsonl else chat.conversation.turn(line))
        except NicolError as error:
            print(f"nicol: line {number}: {error}", file=sys.stderr)
            status = 1
    return status


async def _next_line(source: TextIO) -> str:
    """Read in a thread that the exit does not wait for, so that idle work can go on."""
    line: concurrent.futures.Future[str] = concurrent.futures.Future()

    def read() -> None:
        with contextlib.suppress(concurrent.futures.InvalidStateError):
            try:
                line.set_result(source.readline(_MAX_LINE))
            except OSError as error:
                line.set_exception(error)

    threading.Thread(target=read, daemon=True).start()
    return await asyncio.wrap_future(line)


async def _apply(text: str, chat: Chat, on_line: Callable[[Line], None]) -> None:
    """A line with a fault changes nothing. If it has `user`, its turn still ends in `done`."""
    try:
        entry = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise NicolError(f"not valid JSON: {error}.") from None
    try:
        line = parse_line(entry)
    except NicolError as error:
        if isinstance(entry, dict) and "user" in entry:
            await chat.conversation.turn(functools.partial(_refuse, error))
        raise
    on_line(line)
    await chat.apply(line)


async def _refuse(error: NicolError) -> str:
    raise error


def _print_json(event: Event) -> None:
    print(json.dumps(event), flush=True)


def _print_text(event: Event) -> None:
    if line := event_line(event):
        print(line, flush=True)
