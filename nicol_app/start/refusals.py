"""The errors that every way of starting tells as one line, without a traceback."""

from nicol_core.errors import NicolError

REFUSALS = (NicolError, OSError, ModuleNotFoundError)


def explain(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        return (
            f"{error}. Use ./run (`./run setup` before `colcon build`), or install the extras: "
            "pip install '.[local-llm,robot]'"
        )
    return str(error)
