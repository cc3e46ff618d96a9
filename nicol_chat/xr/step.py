"""An order, and what the rules make of it: actions, or a reason why they cannot go on."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from nicol_chat.language.amounts import digits
from nicol_core.scene import TableObject
from nicol_core.skills import Call


class Kind(Enum):
    WALK = auto()
    TURN = auto()  # oneself
    FIND = auto()
    HANDLE = auto()  # take, put, stack
    ROTATE = auto()  # an object
    SCALE = auto()
    CALL = auto()  # a skill by its name, as in `MoveBy(0, 2)`
    OPEN = auto()  # a request whose verb the rules do not know
    QUESTION = auto()
    REMARK = auto()


TALK = (Kind.QUESTION, Kind.REMARK)


@dataclass(frozen=True)
class Order:
    """With a `test`, `text` is done only if that holds."""

    kind: Kind
    text: str  # as `with_digits` writes it
    has_verb: bool = True
    test: str = ""
    otherwise: str = ""


@dataclass(frozen=True)
class Action:
    tag: str
    thought: str = ""  # where the reason for it is not plain from the order


# The view is brought up to date after each action, before the next one is worked out.
Plan = AsyncGenerator[Action, None]


def action(skill: str, *arguments: TableObject | float | str, thought: str = "") -> Action:
    return Action(str(Call(skill, tuple(map(_written, arguments)))), thought)


def _written(argument: TableObject | float | str) -> str:
    if isinstance(argument, TableObject):
        return str(argument.id)
    return argument if isinstance(argument, str) else digits(argument)


class UnclearError(Exception):
    """The message is the question to ask. With `candidates`, it is which of them `phrase` means."""

    def __init__(
        self, question: str, phrase: str = "", candidates: Sequence[TableObject] = ()
    ) -> None:
        super().__init__(question)
        self.phrase, self.candidates = phrase, tuple(candidates)


class UnreadError(Exception):
    """The rules cannot read the order, and leave it to the model."""


@dataclass(frozen=True)
class Unfinished:
    """A task that has stopped at a question. Without orders, it is the model's own."""

    orders: Sequence[Order] = ()  # the first needs the answer
    question: UnclearError | None = None
    settled: Mapping[str, TableObject] = field(default_factory=dict)  # by earlier answers
