"""Where a node's DDS listens: on loopback alone, unless the user has chosen otherwise."""

from collections.abc import Mapping

from nicol_core.errors import NicolError
from nicol_core.paths import config_dir

SETTING = "NICOL_NETWORK"
LOOPBACK, PEERS, SUBNET = "loopback", "peers", "subnet"

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"


def reach(environment: Mapping[str, str]) -> str:
    """ROS's own variable for this counts for nothing, since sourcing Jazzy sets it to SUBNET."""
    chosen = environment.get(SETTING, "").strip().lower()
    if chosen not in ("", LOOPBACK, SUBNET):
        raise NicolError(f"{SETTING} must be {LOOPBACK} or {SUBNET}, not {chosen!r}.")
    return chosen or (PEERS if environment.get("ROS_STATIC_PEERS") else LOOPBACK)


def dds_environment(environment: Mapping[str, str], restarted: bool = False) -> dict[str, str]:
    """The variables to set before ROS starts."""
    chosen = reach(environment)
    variables = {_RANGE: "SUBNET" if chosen == SUBNET else "LOCALHOST"}
    if "fastrtps" not in (environment.get("RMW_IMPLEMENTATION") or "fastrtps"):
        return variables
    if chosen != LOOPBACK:
        # Peers may delete the shared-memory port of the killed node, which its successor reopens.
        if restarted and _PROFILE not in environment:
            variables[_PROFILE] = str(config_dir() / "dds-udp.xml")
        return variables
    return variables | {
        # With LOCALHOST, ROS adds a transport of its own, which listens on every interface.
        _RANGE: "SYSTEM_DEFAULT",
        "ROS_LOCALHOST_ONLY": "",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
        "SKIP_DEFAULT_XML_FILE": "1",  # one in the working directory
        _PROFILE: str(config_dir() / "dds-loopback.xml"),
    }
