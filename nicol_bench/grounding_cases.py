"""Files of conversations, each with what is expected of its last turn."""

from dataclasses import dataclass
from pathlib import Path

from nicol_app.start.text_chat import Line, parse_line
from nicol_bench.lines import read_lines
from nicol_bench.result import ARM_SKILLS, TurnResult, written
from nicol_chat.turns.events import Event
from nicol_core.errors import NicolError
from nicol_core.scene import plain_name

_MAX_BYTES = 5_000_000
_LISTS = ("moves", "expresses", "says_any", "says_none", "never")
_TEXTS = ("looks", "picks")


@dataclass(frozen=True)
class Expectation:
    """What a case expects. `docs/benchmarks.md` describes the fields."""

    moves: list[str] | None = None
    looks: str | None = None
    expresses: list[str] | None = None
    says_any: list[str] | None = None
    says_none: list[str] | None = None
    never: list[str] | None = None
    asks: bool | None = None
    picks: str | None = None
    picks_id: str | int | None = None

    def unmet(self, turn: TurnResult) -> list[str]:
        speech = _plain(turn.speech)
        looked, shown = (list(map(plain_name, turn.arguments(s))) for s in ("look", "express"))
        handled = list(map(plain_name, turn.arguments(*ARM_SKILLS)))
        picked = plain_name(self.picks or "")
        checks = {
            "moves": list(map(plain_name, self.moves or [])) == list(map(plain_name, turn.moves)),
            "looks": plain_name(self.looks or "") in looked,
            "expresses": any(plain_name(each) in shown for each in self.expresses or []),
            "says_any": any(_plain(each) in speech for each in self.says_any or []),
            "says_none": not any(_plain(each) in speech for each in self.says_none or []),
            "never": not any(map(self._forbids, turn.actions())),
            "asks": self.asks == ("?" in speech),
            "picks": set(handled) == {picked} or (not handled and picked in speech),
            "picks_id": {i for e in turn.actions(*ARM_SKILLS) for i in e["object_ids"]}
            == {self.picks_id},
        }
        unmet = [
            key for key, holds in checks.items() if getattr(self, key) is not None and not holds
        ]
        return [*unmet, "finished"] if turn.failed else unmet

    def wrong_moves(self, turn: TurnResult) -> list[str]:
        """An arm's actions that the case does not want."""
        wanted, wrong = list(map(plain_name, self.moves or [])), []
        for action in turn.actions(*ARM_SKILLS):
            move = plain_name(written(action))
            unlisted = self.moves is not None and move not in wanted
            if move in wanted:
                wanted.remove(move)
            other = self.picks is not None and plain_name(action["args"][0]) != plain_name(
                self.picks
            )
            other_id = self.picks_id is not None and action["object_ids"] != [self.picks_id]
            if unlisted or other or other_id or self._forbids(action):
                wrong.append(written(action))
        return wrong

    def _forbids(self, action: Event) -> bool:
        return plain_name(written(action)).startswith(tuple(map(plain_name, self.never or [])))


def _plain(speech: str) -> str:
    return speech.lower().replace("’", "'")


@dataclass(frozen=True)
class GroundingCase:
    id: str
    kind: str
    lines: list[Line]
    expect: Expectation


def read_cases(path: Path) -> list[GroundingCase]:
    if not (cases := list(read_lines(path, _MAX_BYTES, _case))):
        raise NicolError(f"{path} holds no cases.")
    return cases


def _case(entry: object, name: str) -> GroundingCase:
    if not isinstance(entry, dict) or not isinstance(entry.get("turns"), list):
        raise NicolError('a case needs a list of "turns".')
    if entry.get("version", 1) != 1:
        raise NicolError('this release reads only "version": 1.')
    lines = [parse_line(turn) for turn in entry["turns"]]
    if not lines or not lines[-1].user:
        raise NicolError('the last of the "turns" needs "user".')
    expect = _expectation(entry.get("expect"))
    if not f"{entry.get('id')}{entry.get('kind')}".isprintable():
        raise NicolError('"id" and "kind" must be printable.')
    kind = str(entry.get("kind", "other")).strip().lower()
    return GroundingCase(str(entry.get("id", name)), kind, lines, expect)


def _expectation(entry: object) -> Expectation:
    keys = (*_LISTS, *_TEXTS, "picks_id", "asks")
    if not isinstance(entry, dict) or not entry or not set(entry) <= set(keys):
        raise NicolError(f'"expect" needs one or more of {", ".join(keys)}, and nothing else.')
    for key in _LISTS:
        texts = entry.get(key, [])
        if not isinstance(texts, list) or not all(isinstance(each, str) for each in texts):
            raise NicolError(f'"{key}" must be a list of texts.')
    for key in _TEXTS:
        if not isinstance(text := entry.get(key, key), str) or not text.strip():
            raise NicolError(f'"{key}" must be text.')
    if type(entry.get("picks_id", "")) not in (str, int):
        raise NicolError('"picks_id" must be text or a whole number.')
    if not isinstance(entry.get("asks", True), bool):
        raise NicolError('"asks" must be true or false.')
    if [] in (entry.get("expresses"), entry.get("says_any")):
        raise NicolError('an empty "expresses" or "says_any" can never hold.')
    return Expectation(**entry)
