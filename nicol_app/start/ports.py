"""Finds a port in use before anything slow has started."""

import errno
import os
import socket

from nicol_core.errors import NicolError


def free_port(address: str, port: int, setting: str) -> int:
    """`port`, or for 0 any that is free. A refusal points the user to `setting`."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        with socket.create_server((address, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise NicolError(f"This machine does not have the address {address}.") from None
        raise NicolError(
            f"Cannot use port {port}: {os.strerror(error.errno or 0)}. "
            f"Choose another with {setting}."
        ) from None
