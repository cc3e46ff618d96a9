"""The languages in which the robot can hold a conversation."""

import functools
from dataclasses import dataclass

from nicol_core.errors import NicolError
from nicol_core.files import read_yaml
from nicol_core.paths import config_dir

ENGLISH = "en"


@dataclass(frozen=True)
class Language:
    name: str  # in English
    voice: str  # of Piper


@functools.cache
def find_language(code: str) -> Language:
    known = read_yaml(config_dir() / "languages.yaml")
    if code not in known:
        raise NicolError(f"There is no language {code!r}; use one of {', '.join(known)}.")
    return Language(**known[code])
