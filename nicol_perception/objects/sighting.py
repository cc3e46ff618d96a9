"""One thing, as one picture shows it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nicol_core.scene import Vector
from nicol_perception.objects.examples import Appearance
from nicol_perception.objects.naming import Name
from nicol_perception.objects.proposals import Proposals
from nicol_perception.objects.view import Mask


@dataclass(frozen=True, eq=False)
class Sighting:
    name: Name
    position: Vector
    size: Vector
    look: Appearance
    proposal: Proposals  # its own alone
    clear: bool  # false if it is faint or partly hidden, and so proves only that something is there
    picture: NDArray[np.uint8]
    region: Mask  # of the picture, that the model was shown
