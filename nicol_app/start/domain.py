"""Keeps a user from starting a node twice in one ROS domain and namespace."""

import contextlib
import fcntl
import importlib
import os
from collections.abc import Iterator
from pathlib import Path

from nicol_app.start.graph import node_names
from nicol_app.start.layout import WHOLE, NodeLayout
from nicol_app.start.options import DRIVERS
from nicol_core.errors import NicolError
from nicol_core.paths import cache_dir


@contextlib.contextmanager
def own_domain(layout: NodeLayout = WHOLE) -> Iterator[Path]:
    """The folder for the logs, while nothing else on this machine runs the layout's nodes."""
    try:
        # The bare source folder imports too, so ask for a generated class.
        importlib.import_module("nicol_interfaces.action._step")
    except ImportError as error:
        raise NicolError(
            f"ROS 2 or nicol_interfaces is missing ({error}); use ./run, or source the workspace."
        ) from None
    domain = ros_domain()
    folder = cache_dir() / "logs" / f"domain-{domain}{layout.namespace.replace('/', '-')}"
    # Those of every body, since two bodies would answer on the same topics.
    names = sorted({name for body in (*DRIVERS, "avatar") for name in node_names(body)})
    with contextlib.ExitStack() as held:
        try:
            (folder / "locks").mkdir(parents=True, exist_ok=True)
            for name in filter(layout.starts, names):
                lock = held.enter_context((folder / "locks" / name).open("ab"))
                os.set_inheritable(lock.fileno(), True)  # A lone node takes this process over.
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            what = f"The {name} node" if layout.only else "A robot"
            where = f" in {layout.namespace}" if layout.namespace else ""
            raise NicolError(
                f"{what} already runs{where} on ROS domain {domain}; stop it, or choose another "
                "namespace or ROS_DOMAIN_ID."
            ) from None
        except OSError as error:
            raise NicolError(f"Cannot write to {folder}: {error.strerror}.") from None
        yield folder


def ros_domain() -> int:
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    if not domain.isdecimal() or int(domain) > 232:
        raise NicolError(f"ROS_DOMAIN_ID must be 0 to 232, not {domain!r}.")
    return int(domain)
