"""One declared setting: what it takes, in words, and how a user's value is read."""

import contextlib
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from nicol_core.errors import NicolError
from nicol_core.paths import user_path
from nicol_core.settings.fields import Mark

_KINDS = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
}


@dataclass(frozen=True)
class Setting:
    name: str  # NODE.KEY
    field: FieldInfo

    @property
    def default(self) -> Any:
        return self.field.get_default()

    @property
    def description(self) -> str:
        return " ".join((self.field.description or "").split())

    @property
    def choices(self) -> list[str]:
        return list(self._scalar.get("enum", ()))

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The range of a number, or of each number in a list."""
        scalar = self._scalar
        return (float(scalar["minimum"]), float(scalar["maximum"])) if "minimum" in scalar else None

    @property
    def expected(self) -> str:
        """What a value must be, in words."""
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        span = ""
        if self.bounds:
            span = " from {:.10g} to {:.10g} {}".format(*self.bounds, self._scalar["unit"]).rstrip()
        if self._schema["type"] != "array":
            return _KINDS[self._schema["type"]] + span
        if self._scalar["type"] == "string":
            return "a list of one or more names"
        return f"a list of {self._schema['minItems']} numbers{span}"

    def has(self, mark: Mark) -> bool:
        return mark in self.field.metadata

    def read(self, value: object, file: Path | None = None) -> Any:
        """The checked value. `file` is where it was written."""
        try:
            checked = self._adapter.validate_python(self._as_meant(value), strict=True)
        except ValidationError:
            place, given = f"{file}: " if file else "", f"{value!r:.80}"
            given = "empty" if value is None else given
            raise NicolError(f"{place}{self.name} must be {self.expected}, not {given}.") from None
        return _beside(file, checked) if self.has(Mark.PATH) and file and checked else checked

    def _as_meant(self, value: object) -> object:
        """Undo what YAML makes of values without quotes."""
        if self.choices and value is False:
            return "off" if "off" in self.choices else "no"
        if self.choices:
            return str(value).strip().lower()
        if self.has(Mark.PATH) and type(value) is int:  # a webcam's number
            return str(value)
        if self._scalar["type"] == "number":
            return [*map(_as_number, value)] if isinstance(value, list) else _as_number(value)
        return value

    @functools.cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        kind: Any = Annotated[self.field.annotation, *self.field.metadata, self.name]
        return TypeAdapter(kind)

    @functools.cached_property
    def _schema(self) -> dict[str, Any]:
        extra = self.field.json_schema_extra
        return self._adapter.json_schema() | (extra if isinstance(extra, dict) else {})

    @property
    def _scalar(self) -> dict[str, Any]:
        """The JSON schema of the value, or of each item in a list."""
        return dict(self._schema.get("items", self._schema))


def _as_number(value: object) -> object:
    """ROS reads 1e3 as a number, and YAML 1.1 as text."""
    with contextlib.suppress(ValueError):
        return float(value) if isinstance(value, str) else value
    return value


def _beside(file: Path, value: str) -> str:
    candidate = file.parent / user_path(value)
    return str(candidate.absolute()) if candidate.suffix and candidate.is_file() else value
