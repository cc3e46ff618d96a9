"""What the checks share. It needs no library that may be what is broken."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nicol_core.profiles import Profile


class Absent(Exception):
    """There is nothing to check, and that is no fault. The message says how to give it some."""


@dataclass(frozen=True)
class Checkup:
    profile: Profile  # with the options in it
    options: Mapping[str, Any]  # of the command; one that was not given is None or missing

    @property
    def local_llm(self) -> bool:
        return not self.profile["chat_manager"]["llm"]

    @property
    def image(self) -> Path | None:
        """The file to use in place of the eye's picture."""
        return self.options.get("image")
