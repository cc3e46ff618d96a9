"""The face of a simulated robot: two eyes, and LEDs for brows and mouth."""

import numpy as np

from nicol_core.body import Array, Emotion

LINK = "face_link"
RADIUS = 0.128
CENTRE = np.array([0, 0, 0.08])
UPTURN = 0.4  # rad; the face is drawn high on the head, which mostly looks down
EYES = ((-0.0465, 0.015), (0.0465, 0.015))  # (y, z) from the middle of the face
MOUTH_LEDS = 16  # the last of `leds`
_BROW = np.linspace(0, 1, 7)  # from the nose outwards
_MOUTH = np.linspace(-1, 1, MOUTH_LEDS)
COLOURS: dict[Emotion, tuple[float, float, float]] = {
    "neutral": (0.1, 0.45, 0.9),
    "happiness": (0.05, 0.7, 0.35),
    "sadness": (0.25, 0.3, 0.85),
    "anger": (0.9, 0.12, 0.1),
    "surprise": (0.95, 0.55, 0.05),
}
ATTENTION = {"listening": (0.0, 0.75, 0.8), "thinking": (0.6, 0.3, 0.9)}


def leds(look: str) -> Array:
    """(y, z) of each LED from the middle of the face."""
    arch = np.sin(np.pi * _BROW)
    brow, bend = {
        "neutral": (0.06 - 0.014 * _BROW + 0.007 * arch, 0.01),
        "happiness": (0.063 - 0.016 * _BROW + 0.011 * arch, 0.026),
        "sadness": (0.064 - 0.026 * _BROW, -0.022),
        "anger": (0.04 + 0.024 * _BROW, -0.008),
        "surprise": (0.06 + 0.014 * arch, 0.0),
        "listening": (0.065 - 0.01 * _BROW + 0.009 * arch, 0.015),
        "thinking": (0.054 - 0.008 * _BROW, 0.0),
    }[look]
    mouth = np.stack([0.052 * _MOUTH, -0.042 + bend * (_MOUTH**2 - 0.5)], 1)
    if look == "surprise":
        mouth = np.stack(
            [0.02 * np.sin(np.pi * _MOUTH), -0.046 + 0.022 * np.cos(np.pi * _MOUTH)], 1
        )
    brows = [np.stack([side * (0.022 + 0.052 * _BROW), brow], 1) for side in (-1, 1)]
    if look == "thinking":  # one raised brow, and three dots
        brows[0][:, 1] += 0.01 + 0.01 * arch
        mouth[:, 0] = 0.026 * np.round(1.4 * _MOUTH)
    return np.vstack([*brows, mouth])
