"""`nicol study export`: the logs of a study as one table, with a row for each turn."""

import csv
import io
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from nicol_app.start.terminal import tell
from nicol_app.study.format import Entry
from nicol_app.study.reading import Log, LoggedTurn, read_log
from nicol_chat.persona import short_name
from nicol_core.errors import NicolError

_ANSWERS = ("say", "action", "rejected")
_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Row:
    """The columns, which docs/studies.md describes. Durations count from the user's last word."""

    log: str
    began: str
    participant: str
    condition: str
    persona: str
    turn: int
    at_s: float
    answered_by: str
    user_text: str
    robot_text: str
    actions: str
    outcome: str
    problems: str
    heard_s: float | None
    first_token_s: float | None
    first_sound_s: float | None
    first_action_s: float | None
    done_s: float | None


@dataclass(frozen=True)
class StudyTable:
    rows: list[Row]
    unreadable: list[str]  # why, for each file that is left out

    def csv(self) -> bytes:
        """The table as CSV, with the byte order mark that Excel needs to read UTF-8."""
        writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(column.name for column in fields(Row))
        writer.writerows(map(_cell, astuple(row)) for row in self.rows)
        return text.getvalue().encode("utf-8-sig", errors="replace")


def run_export(path: Path) -> int:
    table = read_study(path, tell)
    for reason in table.unreadable:
        tell(f"Left out: {reason}")
    sys.stdout.buffer.write(table.csv())
    return 1 if table.unreadable else 0


def read_study(path: Path, warn: Callable[[str], None]) -> StudyTable:
    """`path` is one log, or a folder with logs at any depth."""
    folder = path if path.is_dir() else path.parent
    files = sorted(path.rglob("[!.]*.jsonl")) if path.is_dir() else [path]
    if not files:
        raise NicolError(f"{path} holds no log. Start the robot with --log, and talk to it.")
    table = StudyTable([], [])
    for file in files:
        try:
            log = read_log(file, warn)
        except NicolError as error:
            table.unreadable.append(str(error))
        else:
            name = str(file.relative_to(folder))
            table.rows.extend(_row(name, log, turns) for turns in _exchanges(log))
    if len(table.unreadable) == len(files):
        raise NicolError(table.unreadable[0])
    return table


def _exchanges(log: Log) -> Iterator[list[LoggedTurn]]:
    """Each turn by itself, but a question that was left to a wizard with all of their replies."""
    exchange: list[LoggedTurn] = []
    for turn in log.turns:
        if not turn.heard and not any(event["event"] in _ANSWERS for event in turn.events):
            continue
        if exchange and exchange[0].author == "nobody" and turn.author in ("operator", "agent"):
            exchange.append(turn)
            continue
        if exchange:
            yield exchange
        exchange = [turn]
    if exchange:
        yield exchange


def _row(name: str, log: Log, turns: Sequence[LoggedTurn]) -> Row:
    first, last = turns[0], turns[-1]
    events = [event for turn in turns for event in turn.events]

    def of_kind(kind: str) -> list[Entry]:
        return [event for event in events if event["event"] == kind]

    def reached(stage: str) -> float | None:
        for turn in turns:
            if isinstance(after := turn.done.get("timings", {}).get(stage), int | float):
                return round(turn.began - first.began + after, 3)
        return None

    endings = [turn.done.get("reason", "incomplete") for turn in turns]
    outcome = next((ending for ending in endings if ending != "finished"), "finished")
    if outcome == "finished" and last.author == "nobody":
        outcome = "unanswered"
    persona = log.header.get("persona") or log.setting("chat_manager", "persona") or ""
    return Row(
        log=name,
        began=str(log.header.get("began", "")),
        participant=str(log.header.get("participant", "")),
        condition=str(log.header.get("condition", "")),
        persona=short_name(str(persona)),
        turn=first.number,
        at_s=round(first.began, 3),
        answered_by="wizard" if last.author == "operator" else last.author,
        user_text=first.heard,
        robot_text=" ".join(event["text"] for event in of_kind("say")),
        actions="; ".join(map(_action, of_kind("action"))),
        outcome=outcome,
        problems=" ".join(filter(None, map(_problem, events))),
        heard_s=reached("heard"),
        first_token_s=reached("first_token"),
        first_sound_s=reached("first_sound"),
        first_action_s=reached("first_action"),
        done_s=round(last.began - first.began + last.done["t"], 3) if last.done else None,
    )


def _action(event: Entry) -> str:
    call = f"{event['name']}({', '.join(event.get('labels') or event['args'])})"
    return call if event["ok"] else f"{call} failed"


def _problem(event: Entry) -> str:
    match event["event"]:
        case "error":
            return str(event["text"])
        case "rejected":
            return f"{event['text']}: {event['reason']}"
        case "action" if not event["ok"]:
            return str(event["message"])
    return ""


def _cell(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
