"""Files of conversations, each with what is expected of its last turn."""

from dataclasses import dataclass
from pathlib import Path

from nicol_app.bench.lines import read_lines
from nicol_app.bench.result import Turn
from nicol_app.bodiless import Line, parse_line
from nicol_core.errors import NicolError
from nicol_core.scene import plain_name

_MAX_BYTES = 5_000_000
_LISTS = ("moves", "expresses", "says_any")


@dataclass(frozen=True)
class Expectation:
    moves: list[str] | None = None
    looks: str | None = None
    expresses: list[str] | None = None
    says_any: list[str] | None = None
    asks: bool | None = None

    def unmet(self, turn: Turn) -> list[str]:
        speech = turn.speech.lower().replace("’", "'")
        looked, shown = (list(map(plain_name, turn.arguments(s))) for s in ("look", "express"))
        checks = {
            "moves": list(map(plain_name, self.moves or [])) == list(map(plain_name, turn.moves)),
            "looks": plain_name(self.looks or "") in looked,
            "expresses": any(plain_name(each) in shown for each in self.expresses or []),
            "says_any": any(
                each.lower().replace("’", "'") in speech for each in self.says_any or []
            ),
            "asks": self.asks == ("?" in speech),
        }
        unmet = [
            key for key, holds in checks.items() if getattr(self, key) is not None and not holds
        ]
        return unmet + ["finished"] * turn.failed


@dataclass(frozen=True)
class Case:
    id: str
    kind: str
    lines: list[Line]
    expect: Expectation


def read_cases(path: Path) -> list[Case]:
    if not (cases := list(read_lines(path, _MAX_BYTES, _case))):
        raise NicolError(f"{path} holds no cases.")
    return cases


def _case(entry: object, name: str) -> Case:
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
    return Case(str(entry.get("id", name)), kind, lines, expect)


def _expectation(entry: object) -> Expectation:
    keys = (*_LISTS, "looks", "asks")
    if not isinstance(entry, dict) or not entry or not set(entry) <= set(keys):
        raise NicolError(f'"expect" needs one or more of {", ".join(keys)}, and nothing else.')
    for key in _LISTS:
        texts = entry.get(key, [])
        if not isinstance(texts, list) or not all(isinstance(each, str) for each in texts):
            raise NicolError(f'"{key}" must be a list of texts.')
    looks, asks = entry.get("looks", ""), entry.get("asks", True)
    if not isinstance(looks, str) or not isinstance(asks, bool):
        raise NicolError('"looks" must be text, and "asks" true or false.')
    if [] in (entry.get("expresses"), entry.get("says_any")):
        raise NicolError('an empty "expresses" or "says_any" can never hold.')
    return Expectation(**entry)
