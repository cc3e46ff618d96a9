"""The face: a texture on the head, which is drawn here and sent as pixels.

A file would not do, since the simulator may run on another machine.
"""

import math

import numpy as np
from PIL import Image, ImageDraw

from nicol_core.body import Activity, Emotion
from nicol_drivers.coppelia.link import Link
from nicol_drivers.coppelia.rig import SceneError
from nicol_drivers.leds import ATTENTION, COLOURS, leds

_SHAPE = "face_link_visual"
_PIXELS = 256
# How the published scenes project a picture on the head: its size and offset in m, and its turn.
_SIZE, _OFFSET, _TURN = [0.5, 0.6], [0.0, 0.0, 0.02], [0.0, -math.pi / 2, math.pi / 2]
_STRETCH = (0.85, 1.4)  # puts our brows and mouth where those scenes have theirs
_LED = 0.005  # m


def draw_face(emotion: Emotion, activity: Activity) -> Image.Image:
    """Draw the face on white, which leaves the colour of the head as it is."""
    red, green, blue = (round(255 * c) for c in ATTENTION.get(activity) or COLOURS[emotion])
    picture = Image.new("RGB", (_PIXELS, _PIXELS), "white")
    pen, scale = ImageDraw.Draw(picture), _PIXELS / np.array(_SIZE) * [1, -1]
    for led in leds(activity if activity in ATTENTION else emotion):
        centre, radius = _PIXELS / 2 + led * _STRETCH * scale, np.abs(_LED * scale)
        pen.ellipse([*(centre - radius), *(centre + radius)], (red, green, blue))
    return picture


class FaceTexture:
    def __init__(self) -> None:
        self._texture: int | None = None

    async def show(self, link: Link, picture: Image.Image) -> None:
        if (shape := (await link.find([_SHAPE])).get(_SHAPE)) is None:
            raise SceneError(f"The scene has no /{_SHAPE}, so the face shows nothing.")
        pixels = picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM).tobytes()
        if await link.call("sim.getShapeTextureId", shape) == self._texture:
            await link.call("sim.writeTexture", self._texture, 0, pixels)
            return
        # A new texture comes on a plane of its own, and lives as long as any shape uses it.
        plane, self._texture, _ = await link.call(
            "sim.createTexture", "", 0, [0.01, 0.01], [0.01, 0.01], [0, 0, 0], 0, [_PIXELS] * 2
        )
        projection = link.sim.texturemap_plane, 0, _SIZE, _OFFSET, _TURN
        await link.batch(
            [
                ("sim.writeTexture", self._texture, 0, pixels),
                ("sim.setShapeTexture", shape, self._texture, *projection),
                ("sim.removeObjects", [plane]),
            ]
        )
