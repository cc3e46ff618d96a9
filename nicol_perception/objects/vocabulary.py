"""The names that the detector looks for, and their embeddings."""

from collections.abc import Sequence

import numpy as np

from nicol_core.errors import NicolError
from nicol_core.scene import MAX_NAME_LENGTH, plain_name
from nicol_perception.objects.proposals import Floats, ObjectModel

MAX_NAMES = 500


def check_name(name: str) -> str:
    name = " ".join(name.split())
    if not any(map(str.isalnum, name)) or len(name) > MAX_NAME_LENGTH:
        raise NicolError(f"A name must be words of 1 to {MAX_NAME_LENGTH} characters.")
    if not name.isprintable() or set(name) & set("<>"):
        raise NicolError("A name must be printable and hold no angle brackets.")
    return name


def check_vocabulary(names: object) -> list[str]:
    """The checked names, without repetitions."""
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise NicolError("The vocabulary must be a list of names.")
    if not 0 < len(names) <= MAX_NAMES:
        raise NicolError(f"The vocabulary takes 1 to {MAX_NAMES} names, not {len(names)}.")
    distinct: dict[str, str] = {}
    for name in names:
        distinct.setdefault(plain_name(name), check_name(name))
    return list(distinct.values())


class Texts:
    """Embeds only the names that the last request lacked."""

    def __init__(self, model: ObjectModel) -> None:
        self._model = model
        self._known: dict[str, Floats] = {}

    def __call__(self, names: Sequence[str]) -> Floats:
        if new := [name for name in dict.fromkeys(names) if name not in self._known]:
            self._known.update(zip(new, self._model.embed_names(new), strict=True))
        self._known = {name: self._known[name] for name in names}
        return np.array([self._known[name] for name in names])
