"""Has a body say and do again what a log holds."""

from dataclasses import dataclass, field

from nicol_app.start.terminal import event_line, line
from nicol_app.study.format import Entry
from nicol_app.study.reading import Log, LoggedTurn
from nicol_app.study.replay import script
from nicol_app.study.replay.bodies import ReplayBody


@dataclass
class Played:
    turn: int  # as numbered in the log
    heard: str
    left_out: list[Entry]  # logged actions, each with `why`
    events: list[Entry] = field(default_factory=list)  # of the replay
    whole: bool = True  # all that was sent has been carried out
    ended: str = "finished"  # the reason of the last `done`


def play(log: Log, body: ReplayBody, show: bool) -> list[Played]:
    """It goes no further than a turn that is stopped or spoken over, or that fails."""
    turns = []
    for turn in log.turns:
        turns.append(played := _play(turn, body, show))
        if played.ended != "finished":
            break
    return turns


def _play(turn: LoggedTurn, body: ReplayBody, show: bool) -> Played:
    def print_line(text: str) -> None:
        if show and text:
            print(text, flush=True)

    actions = (event for event in turn.events if event["event"] == "action")
    skipped = [action | {"why": why} for action in actions if (why := script.left_out(action))]
    played = Played(turn.number, turn.heard, skipped)
    if passages := list(script.passages(turn)):
        body.prepare(turn.situation)
    print_line(turn.heard and line("user", turn.heard))
    for action in skipped:
        print_line(
            line("left out", f"{action['name']}({', '.join(action['args'])}) {action['why']}")
        )
    for passage in passages:
        if not (reply := script.reply(passage, turn.situation.objects, body.objects())):
            continue
        events = body.perform(reply)
        played.events += events
        played.ended = events[-1]["reason"]
        for event in events:
            print_line(event_line(event))
        refused = any(e["event"] == "rejected" or e.get("ok") is False for e in events)
        if refused or played.ended != "finished":  # What follows would take it for done.
            played.whole = False
            break
    return played
