"""Chooses the pose back end that the settings name."""

from importlib import import_module
from typing import Protocol, cast

from nicol_core.settings.perception import PeopleSettings
from nicol_perception.people.pose import PoseModel

_MODULES = {"blazepose": "blazepose", "ultralytics": "ultralytics_pose", "mmpose": "mmpose_pose"}


class _Backend(Protocol):
    """A module. Both functions say so if its extra is not installed."""

    def fetch(self, settings: PeopleSettings) -> None: ...

    def load(self, settings: PeopleSettings) -> PoseModel: ...


def fetch_pose_model(settings: PeopleSettings) -> None:
    """Check the settings and get the weights, without loading them."""
    _backend(settings).fetch(settings)


def open_pose_model(settings: PeopleSettings) -> PoseModel:
    return _backend(settings).load(settings)


def _backend(settings: PeopleSettings) -> _Backend:
    return cast(_Backend, import_module(f"{__package__}.{_MODULES[settings.backend]}"))
