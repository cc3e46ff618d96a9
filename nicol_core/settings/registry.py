"""The settings of each node."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nicol_core.errors import NicolError
from nicol_core.settings import actions, conversation, hardware, perception, simulators
from nicol_core.settings.fields import Mark
from nicol_core.settings.setting import Setting

# Every ROS node has these, and `ros2 param dump` writes them.
OF_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")

_SECTIONS: dict[str, Any] = {
    "sim": simulators.SimSettings,
    "avatar": simulators.AvatarSettings,
    "sound": perception.SoundSettings,
    "camera": perception.CameraSettings,
    "llm": conversation.ServerSettings,
    "chat_manager": conversation.ChatSettings,
    "asr": perception.HearingSettings,
    "objects": perception.ObjectSettings,
    "people": perception.PeopleSettings,
    "speech": actions.VoiceSettings,
    "gaze": actions.GazeSettings,
    "arms": actions.ArmSettings,
    "recorder": conversation.LogSettings,
    "console": conversation.ConsoleSettings,
    "coppelia": simulators.CoppeliaSettings,
    "eye": hardware.EyeSettings,
    "nicol": hardware.NicolSettings,
    "ros2_control": hardware.Ros2ControlSettings,
}


@functools.cache
def declared() -> Mapping[str, Mapping[str, Setting]]:
    """Every setting, by node and key."""
    return {
        node: {
            key: Setting(f"{node}.{key}", field)
            for key, field in section.__pydantic_fields__.items()
        }
        for node, section in _SECTIONS.items()
    }


def for_users(node: str) -> dict[str, Setting]:
    """The settings of a node, without the launchers' wiring."""
    return {key: each for key, each in declared()[node].items() if not each.has(Mark.WIRING)}


def find_setting(node: str, key: object, file: Path | None = None) -> Setting:
    if key not in declared()[node]:
        place, known = f"{file}: " if file else "", ", ".join(for_users(node))
        raise NicolError(f"{place}{node} has no setting {key!r}; it has {known}.")
    return declared()[node][str(key)]


def node_name(heading: object) -> str:
    """The node that a parameter file's heading names, such as `arms` for `/**/arms`."""
    return str(heading).rsplit("/", 1)[-1]
