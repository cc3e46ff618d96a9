"""Chooses the detection model that the settings name."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nicol_core.errors import NicolError
from nicol_core.paths import data_dir, user_path
from nicol_core.settings.perception import ObjectSettings
from nicol_perception.objects import yoloe
from nicol_perception.objects.detector import Detector
from nicol_perception.objects.examples import Examples
from nicol_perception.objects.lessons import Lessons
from nicol_perception.objects.naming import Namer
from nicol_perception.objects.owlvit import OwlVit
from nicol_perception.objects.portraits import PortraitModel
from nicol_perception.objects.proposals import ObjectModel
from nicol_perception.objects.siglip import Siglip
from nicol_perception.objects.siglip_weights import siglip_folder
from nicol_perception.objects.vocabulary import Texts, check_vocabulary
from nicol_perception.objects.weights import owlvit_folder


def fetch_model(settings: ObjectSettings) -> None:
    """Check the settings and get the weights, without loading them."""
    check_vocabulary(settings.vocabulary)
    if settings.backend == "ultralytics":
        yoloe.fetch(settings.model)
    elif settings.model not in ("", OwlVit.name):
        raise NicolError(f"The back end owlvit has only the model {OwlVit.name}.")
    else:
        owlvit_folder(settings.device)
    if settings.namer == "siglip":
        siglip_folder(settings.device)


def open_model(settings: ObjectSettings) -> ObjectModel:
    fetch_model(settings)
    if settings.backend == "ultralytics":
        return yoloe.load(settings.model, settings.device)
    return OwlVit(settings.device)


def open_portraits(settings: ObjectSettings) -> PortraitModel | None:
    return Siglip(settings.device) if settings.namer == "siglip" else None


def open_examples(
    settings: ObjectSettings, model: ObjectModel, portraits: PortraitModel | None = None
) -> Examples | None:
    if not settings.examples:
        return None
    examples = Examples.read(user_path(settings.examples))
    if examples.model not in (model.name, portraits and portraits.name):
        raise NicolError(
            f"{settings.examples} is for the model {examples.model}, not {model.name}."
        )
    return examples


def taught_folder(settings: ObjectSettings) -> Path:
    return user_path(settings.taught) if settings.taught else data_dir() / "taught"


def open_detector(section: Mapping[str, Any], labels: Sequence[str]) -> Detector:
    """Open a detector for photos. `section` is a profile's for `objects`."""
    settings, labels = ObjectSettings(**section), check_vocabulary(list(labels))
    model = open_model(settings)
    lessons = Lessons(taught_folder(settings), model, lambda line: print(line, file=sys.stderr))
    portraits = open_portraits(settings)
    examples = open_examples(settings, model, portraits)
    return Detector(
        model, Namer(Texts(model), labels, settings.threshold, examples, lessons.looks, portraits)
    )
