"""The GGUF file of the local language model: given, published on the hub, or converted."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from nicol_core.errors import NicolError
from nicol_core.models import DownloadError, checkpoint_files, download, files_of, stored
from nicol_core.paths import user_path

_BY_NAME = {
    "smollm3-3b": "HuggingFaceTB/SmolLM3-3B",
    "granite-3.3-2b": "ibm-granite/granite-3.3-2b-instruct",
    "granite-3.3-2b-instruct": "ibm-granite/granite-3.3-2b-instruct",
    "smollm2-1.7b": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
}
_PUBLISHED = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": (
        "HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF",
        "smollm2-1.7b-instruct-q4_k_m.gguf",
    ),
}
_QUANTISATIONS = ("q4_0", "q4_k_m", "q4_k_s", "q5_k_m", "q8_0")  # the quickest on a CPU first
_ON_HUB = re.compile(r"\w[\w.-]*/\w[\w.-]*(?::(?P<quantisation>[\w.-]+))?")
_PART = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")  # llama.cpp finds a split file's other parts


def gguf_file(model: str) -> Path:
    """`model` is a file, a name that we can convert, or `OWNER/REPOSITORY[:QUANTISATION]`."""
    on_hub = _ON_HUB.fullmatch(model)
    if model.lower().endswith(".gguf"):
        if (path := user_path(model).absolute()).is_file():
            return path
        if not (on_hub and on_hub["quantisation"]):  # That may be a file's whole name.
            raise NicolError(f"There is no model file {path}.")
    model = _BY_NAME.get(model.lower(), model)
    if model in _BY_NAME.values() or re.fullmatch(
        r"HuggingFaceTB/SmolLM2-[^-]+(-Instruct)?", model
    ):
        folder = stored(f"{model}-gguf-1", lambda target, scratch: _convert(model, target, scratch))
    elif on_hub:
        name = f"{model.replace(':', '-')}-gguf-1"
        folder = stored(name, lambda target, scratch: _fetch(model, target, scratch))
    else:
        raise NicolError(
            f"Cannot run the model {model!r} locally: give a .gguf file, a GGUF repository as "
            "OWNER/NAME, SmolLM3-3B, granite-3.3-2b, or with --llm the server that has it."
        )
    if not (files := list(folder.glob("*.gguf"))):
        raise NicolError(f"{folder} is damaged. Delete it; the next start fetches it again.")
    return min(files)


def _fetch(model: str, target: Path, scratch: Path) -> None:
    repository, _, quantisation = model.partition(":")
    names = _choose(repository, files_of(repository), quantisation)
    download(repository, names, scratch)
    for name in names:
        (scratch / name).rename(target / Path(name).name)


def _choose(repository: str, files: Sequence[str], quantisation: str) -> list[str]:
    """The parts of one model. An `mmproj` file is only the eyes of a vision model."""
    models: dict[str, list[str]] = {}
    for name in sorted(files):
        if name.endswith(".gguf") and "mmproj" not in name.lower():
            models.setdefault(_PART.sub("", name), []).append(name)
    if not models:
        raise NicolError(f"{repository} holds no GGUF file; many models have a repository -GGUF.")
    for wanted in [quantisation.lower()] if quantisation else _QUANTISATIONS:
        if fitting := [name for name in models if wanted in name.lower()]:
            return models[min(fitting, key=len)]
    if len(models) == 1 and not quantisation:
        return models.popitem()[1]
    raise NicolError(
        f"Choose a file as {repository}:PART_OF_ITS_NAME. It has {', '.join(models)[:400]}."
    )


def _convert(model: str, target: Path, scratch: Path) -> None:
    if model in _PUBLISHED:
        repository, name = _PUBLISHED[model]
        try:
            download(repository, [name], scratch)
        except DownloadError:
            print("The ready-made GGUF is not to be had; converting.", file=sys.stderr)
        else:
            (scratch / name).rename(target / "model.gguf")
            return
    from nicol_chat.llm.convert import convert

    shards = checkpoint_files(model)
    download(model, ["config.json", "tokenizer.json", "tokenizer_config.json", *shards], scratch)
    convert(scratch, target / "model.gguf")
