"""Whether ROS carries a message of ours from one process to another, and who else is there."""

import os
import secrets
import subprocess
import sys

from nicol_app.doctor.checkup import Checkup
from nicol_core.errors import NicolError
from nicol_core.network import dds_environment, reach

_PATIENCE = 40.0  # s, most of them for starting beside the other checks


def check_ros(_: Checkup) -> str:
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    if not domain.isdecimal() or int(domain) > 232:
        raise NicolError(f"ROS_DOMAIN_ID must be 0 to 232, not {domain!r}.")
    # New programs, since the ROS wheels start Python afresh as they are imported.
    command = [sys.executable, "-Pm", f"{__name__}_peer", f"doctor_{secrets.token_hex(4)}"]
    environment = dict(os.environ) | dds_environment(os.environ)
    with subprocess.Popen([*command, "talk"], env=environment) as talker:
        try:
            listener = subprocess.run(
                [*command, "listen"],
                env=environment,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_PATIENCE,
            )
        except subprocess.TimeoutExpired:
            raise NicolError(
                "ROS hangs as it starts; see RMW_IMPLEMENTATION and DDS's profile."
            ) from None
        finally:
            talker.terminate()
    if listener.returncode:
        cause = listener.stderr.strip().rpartition("\n")[2][:200] or f"status {listener.returncode}"
        raise NicolError(
            f"ROS 2 or nicol_interfaces does not load ({cause}). Use ./run; in a colcon workspace, "
            "build nicol_interfaces again and source install/setup.bash."
        )
    middleware, heard, *running = listener.stdout.splitlines()[-1].split()
    if heard != "heard":
        raise NicolError(
            f"No message got from one process to another on domain {domain}. Allow UDP "
            "on loopback, and see that /dev/shm has room."
        )
    words = f"{middleware} carries our messages on domain {domain} ({reach(environment)})."
    if running:
        words += (
            f" A robot runs there ({', '.join(running)}); a second needs another ROS_DOMAIN_ID."
        )
    return words
