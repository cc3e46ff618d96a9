import os
import signal
import socket
import tempfile

import pytest
from fakes import LlmServer

import nicol_core  # noqa: F401  Chooses MuJoCo's headless back end before a test imports MuJoCo.

# Keeps the tests' nodes away from a robot that is running, and from another test run.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
# Nor may a test change what the user has taught.
_DATA = tempfile.TemporaryDirectory(prefix="nicol-test-")
os.environ["NICOL_DATA"] = _DATA.name
for variable in ("NICOL_LLM_KEY", "NICOL_NETWORK", "ROS_STATIC_PEERS"):
    os.environ.pop(variable, None)
# A background job ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def llm_server():
    with LlmServer() as server:
        yield server


@pytest.fixture
def dead_url():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"
