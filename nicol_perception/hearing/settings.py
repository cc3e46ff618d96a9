"""The settings of hearing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HearingSettings:
    """Described in `config/profiles/default.yaml`."""

    backend: str
    model: str
    device: str
    language: str
    translate: bool
    short_window: bool
    bias: bool
    silence: float
    early: bool
    mode: str
    engaged_only: bool
    wake_name: str
