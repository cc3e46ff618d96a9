"""Where a model runs: on a CUDA GPU where one really works, and otherwise on the CPU."""

import os
import sys
from collections.abc import Callable
from typing import TypeVar

from nicol_core.errors import NicolError
from nicol_core.models import brief

T = TypeVar("T")


def cpu_threads() -> int:
    """The threads for one model: one for each core, up to four."""
    return min(4, len(os.sched_getaffinity(0)))


def on_device(
    device: str, runtime: str, sees_gpu: Callable[[], bool], load: Callable[[str], T]
) -> T:
    """The result of `load("cuda")` or `load("cpu")`, as the setting `device` asks.

    `load("cuda")` should also run the model once: a missing CUDA library shows only then.
    """
    if device == "cpu":
        return load("cpu")
    if sees_gpu():
        try:
            return load("cuda")
        except NicolError:
            raise
        except Exception as error:  # Each runtime has errors of its own.
            problem = f"{runtime} failed on the GPU ({brief(error)})"
        if device == "auto":
            print(f"{problem}; using the CPU.", file=sys.stderr, flush=True)
    else:
        problem = f"{runtime} finds no CUDA GPU"
    if device == "cuda":
        raise NicolError(f"{problem}. Set device to auto or cpu, or see docs/models.md.")
    return load("cpu")


def import_torch() -> None:
    """Load PyTorch with up to four threads, which do not spin and so starve the language model."""
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    import torch

    torch.set_num_threads(cpu_threads())


def torch_sees_gpu() -> bool:
    import_torch()
    import torch

    return bool(torch.cuda.is_available())
