"""Where a node listens. Each runs in a network namespace whose cable leads nowhere."""

import os
import subprocess
import sys

import pytest

from nicol_core.errors import NicolError
from nicol_core.network import reach

_LAN = (
    "ip link set lo up && ip link add lan type veth peer name far && "
    "ip address add 10.77.0.1/24 dev lan && ip link set lan up && ip link set far up"
)
_NODE = """
import asyncio, psutil
from nicol_core.ros.runtime import run_node

async def main(node):
    await asyncio.sleep(1)
    print(*{each.laddr.ip for each in psutil.Process().net_connections()}, flush=True)
    node.end()

run_node("face", main)
"""


def addresses(**variables):
    unshare = ["unshare", "--map-root-user", "--net", "sh", "-c"]
    if subprocess.run([*unshare, _LAN], capture_output=True, check=False).returncode:
        pytest.skip("This machine allows no network namespace with a virtual cable.")
    node = [sys.executable, "-c", _NODE, "--ros-args", "--disable-external-lib-logs"]
    command = [*unshare, f'{_LAN} && exec "$@"', "sh", *node]
    ended = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=120, check=True
    )
    return set(ended.stdout.splitlines()[-1].split())


@pytest.mark.slow
@pytest.mark.parametrize(
    "variables",
    [
        {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"},
        {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"},  # as after sourcing Jazzy
        {"ROS_LOCALHOST_ONLY": "1"},
    ],
)
def test_by_default_a_node_has_only_loopback_sockets(variables):
    assert addresses(**variables) == {"127.0.0.1"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "variables", [{"NICOL_NETWORK": "subnet"}, {"ROS_STATIC_PEERS": "10.77.0.2"}]
)
def test_a_deliberate_choice_opens_it(variables):
    assert "0.0.0.0" in addresses(**variables)


def test_a_misspelt_choice_is_refused():
    with pytest.raises(NicolError, match="loopback or subnet"):
        reach({"NICOL_NETWORK": "lan"})
