"""Skills: declared once as typed functions, from which the prompt and the checks are derived."""

import inspect
import re
import typing
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from types import UnionType
from typing import Any, Literal

from nicol_core.errors import NicolError
from nicol_core.scene import TableObject

SkillFunction = Callable[..., Awaitable[str | None]]  # It may return what it has observed.
Argument = str | TableObject

STOPPED = "I was stopped."  # Nothing is said or tried again after this failure.

_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,6}(?:\.[0-9]{0,6})?|\.[0-9]{1,6})")


class SkillError(NicolError):
    """A skill could not be carried out. The message is a sentence that the robot can say."""


class HaltError(SkillError):
    """The robot says this as it is, and does not try again until it is asked to."""


class Remark(str):
    """What a skill returns for the robot to say as it is, in place of an observation."""


@dataclass(frozen=True)
class Parameter:
    """If it accepts no objects, choices or number, it takes any text."""

    name: str
    objects: bool = False
    choices: tuple[str, ...] = ()
    number: bool = False

    def accepts(self, argument: Argument) -> bool:
        if isinstance(argument, TableObject):
            return self.objects
        if self.number:
            return bool(_NUMBER.fullmatch(argument))
        return argument in self.choices or not (self.objects or self.choices)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    example: str
    parameters: tuple[Parameter, ...] = ()
    function: SkillFunction | None = field(default=None, compare=False)  # None in another node

    @property
    def aimed(self) -> bool:
        """Whether it can take an object."""
        return any(parameter.objects for parameter in self.parameters)

    def values(self, arguments: Sequence[Argument]) -> list[Argument | float]:
        """Checked arguments, as the function takes them."""
        pairs = zip(self.parameters, arguments, strict=True)
        return [float(str(each)) if parameter.number else each for parameter, each in pairs]


@dataclass(frozen=True)
class Call:
    """A skill's name with checked arguments."""

    name: str
    arguments: tuple[Argument, ...] = ()

    @property
    def words(self) -> list[str]:
        return [each if isinstance(each, str) else each.name for each in self.arguments]

    @property
    def objects(self) -> list[TableObject]:
        return [each for each in self.arguments if isinstance(each, TableObject)]

    def __str__(self) -> str:
        return f"<{self.name}({', '.join(self.words)})>"


def skill(*, example: str) -> Callable[[SkillFunction], Skill]:
    """Declare an async function as a skill. Its docstring tells the model what it does.

    The first parameter receives the part of the robot that the node owns. Each other one is
    annotated `TableObject`, a `Literal` of words, a union of the two, `float` or `str`.
    """

    def declare(function: SkillFunction) -> Skill:
        description = inspect.getdoc(function)
        if not description:
            raise TypeError(f"The skill {function.__name__} needs a docstring.")
        names = list(inspect.signature(function).parameters)[1:]
        hints = typing.get_type_hints(function)
        parameters = tuple(_parameter(name, hints.get(name)) for name in names)
        return Skill(function.__name__, description, example, parameters, function)

    return declare


def _parameter(name: str, hint: Any) -> Parameter:
    if hint is str:
        return Parameter(name)
    if hint is float:
        return Parameter(name, number=True)
    is_union = typing.get_origin(hint) in (typing.Union, UnionType)
    choices: list[str] = []
    options = typing.get_args(hint) if is_union else (hint,)
    for option in options:
        if typing.get_origin(option) is Literal:
            choices += typing.get_args(option)
        elif option is not TableObject:
            raise TypeError(f"Annotate {name} with TableObject, Literal[...], both, float or str.")
    return Parameter(name, TableObject in options, tuple(choices))
