"""Shows a detector the simulator's familiar objects, on random tables."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from nicol_core.kinematics import Kinematics
from nicol_core.models import stored
from nicol_core.settings.perception import ObjectSettings
from nicol_drivers.sim.photos import Studio
from nicol_drivers.sim.props import FAMILIAR, FEATURELESS
from nicol_perception.objects.backends import open_model, open_portraits
from nicol_perception.objects.boxes import overlap
from nicol_perception.objects.examples import Examples
from nicol_perception.objects.finding import sighting
from nicol_perception.objects.naming import Namer
from nicol_perception.objects.owlvit import OwlVit
from nicol_perception.objects.portraits import PortraitModel, portrait
from nicol_perception.objects.proposals import ObjectModel
from nicol_perception.objects.view import TableView
from nicol_perception.objects.vocabulary import Texts

_PHOTOS, _SEED = 40, 0
_COARSE = 3  # Of so many photos, one is without close-ups, as some cameras are.
_CROWDED = 4  # Of so many, one has the small objects in rows, where neighbours show beside each.
_SMALL = 0.06  # m of radius
_ROWS = [(0.5 + 0.09 * row, 0.09 * column) for row in range(3) for column in range(-2, 2)]
_SAME_BOX = 0.65  # intersection over union


def simulator_examples(settings: ObjectSettings, model: ObjectModel | None = None) -> Path:
    """The file of examples for `model`, or else for the one in the settings. It is made once."""
    model = model or (None if settings.backend == "owlvit" else open_model(settings))

    def build(target: Path, _: Path) -> None:
        if examples := _examples(model or open_model(settings), open_portraits(settings)):
            examples.write(target / "examples.npz")

    models = f"{model.name if model else OwlVit.name} {settings.namer}"
    key = hashlib.sha256(models.encode()).hexdigest()[:8]
    return stored(f"simulator-examples-{key}-6", build) / "examples.npz"


def _examples(model: ObjectModel, portraits: PortraitModel | None) -> Examples | None:
    """The embeddings by `portraits`, if there is such a model.

    None if the detector finds no object.
    """
    props = FAMILIAR | FEATURELESS
    namer, kinematics, labelled = Namer(Texts(model), list(props), 0.1), Kinematics(), []
    small = [prop for prop in props.values() if prop.radius < _SMALL]
    with Studio(_SEED) as studio:
        for number in tqdm(range(_PHOTOS), "Looking", mininterval=2):
            if number % _CROWDED:
                photo = studio.shoot(list(props.values()))
            else:
                chosen = studio.random.permutation(2 * len(small))[: len(_ROWS)] % len(small)
                photo = studio.shoot([small[index] for index in chosen], _ROWS)
            kinematics.set(photo.joints)
            view, close_up = (
                TableView(kinematics, photo.lens),
                photo.close_up if number % _COARSE else None,
            )
            proposals = model.propose(photo.picture, view.region)
            for name, box in photo.boxes:
                fit = np.where(
                    overlap(box, proposals.boxes) > _SAME_BOX, namer.objectness(proposals), 0
                )
                best = proposals.only(int(fit.argmax()))
                if fit.any() and (seen := sighting(photo.picture, view, best)):
                    look = seen.look
                    if portraits:
                        picture = portrait(
                            photo.picture, best.boxes[0], close_up, view.squeeze(best.boxes[0])
                        )
                        look = replace(look, embedding=portraits.embed_picture(picture))
                    labelled.append((name, look))
    return Examples((portraits or model).name, labelled) if labelled else None
