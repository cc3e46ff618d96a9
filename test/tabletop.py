"""A simulated table before the real watcher, and a stand-in model that needs no weights."""

import zlib

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from nicol_core.body import HEAD, REST, Trajectory
from nicol_core.camera import Camera
from nicol_core.kinematics import Kinematics
from nicol_core.profiles import load_profile
from nicol_core.scene import TABLE_Z, TableObject
from nicol_core.settings.perception import ObjectSettings
from nicol_drivers.sim.optics import Optics
from nicol_drivers.sim.render import Renderer
from nicol_drivers.sim.stage import EYE_LENS
from nicol_drivers.sim.world import World
from nicol_perception.objects.proposals import Proposals, unit
from nicol_perception.objects.sight import ObjectSight

HUES = {"apple": 2, "orange": 29, "lemon": 54, "pear": 78, "mug": 224, "stress ball": 272}
_THINGS = ("object", "thing")


def _vector(word):
    return unit(np.random.default_rng(zlib.crc32(word.encode())).normal(size=256))


class Blobs:
    """Takes each patch of strong colour for the prop of that hue. It cannot see a hand."""

    name = "blobs"

    def __init__(self):
        self.blind, self.confused, self.doubtful = set(), {}, False

    def embed_names(self, names):
        return np.array([_vector("thing" if name in _THINGS else name) for name in names])

    def propose(self, rgb, region=None):
        hue, saturation, value = np.asarray(Image.fromarray(rgb).convert("HSV")).T.swapaxes(1, 2)
        blobs, _ = ndimage.label((saturation > 140) & (value > 50))
        boxes, embeddings = [(0, 0, 1, 1)], [_vector("nothing")]
        for number, (rows, columns) in enumerate(ndimage.find_objects(blobs), 1):
            angles = hue[rows, columns][blobs[rows, columns] == number] * (360 / 255)
            name = min(HUES, key=lambda each: abs(HUES[each] - np.median(angles)))
            if len(angles) > 30 and name not in self.blind:
                boxes.append((columns.start, rows.start, columns.stop, rows.stop))
                thing = (1.3 if self.doubtful else 0.7) * _vector("thing")
                embeddings.append(_vector(self.confused.get(name, name)) + thing)
        ones = np.ones((len(boxes), 1))
        return Proposals(
            np.array(boxes, float), unit(np.array(embeddings)), -0.65 * ones, 15 * ones
        )


class Table:
    def __init__(self, model, folder, lens=EYE_LENS, portraits=None, **settings):
        self.world, self.model, self.time, self.warnings = World([]), model, 0.0, []
        self.renderer, self._optics = Renderer(), Optics(lens)
        self._random = np.random.default_rng(0)
        self._settings = load_profile()["objects"] | {"taught": str(folder)} | settings
        self._portraits = portraits
        self.restart()

    def restart(self):
        self.sight = ObjectSight(
            self.model, ObjectSettings(**self._settings), self.warnings.append, self._portraits
        )
        self.watcher = self.sight.watcher

    def lay(self, *things):
        self.world.set_objects(
            [TableObject(i, name, (x, y, TABLE_Z)) for i, (name, x, y) in enumerate(things)]
        )

    def pose(self, **joints):
        angles = np.array([[*(REST | joints).values()]])
        self.world.follow(Trajectory(tuple(REST), np.array([0.4]), angles))
        self.world.advance(0.8)

    def turn(self, yaw, pitch):
        self.pose(**HEAD.named((yaw, pitch)))

    def look(self, times=1, hand=None, light=1.0, glow=0):
        """The ids and names after that many frames. `hand` is a place that an arm reaches for."""
        picture = self._optics.picture(self.renderer.picture(self.world.snapshot()), self._random)
        picture = (picture * light + glow).clip(0, 255).astype(np.uint8)
        if hand:
            picture = self._with_arm(picture, hand)
        for _ in range(times):
            self.time += 0.4
            self.objects = self.watcher.look(
                picture, self._optics.lens, self.world.joints(), self.time, self._close_up
            )
        return self.names()

    def _close_up(self, box, side):
        return self.renderer.close_up(self.world.snapshot(), self._optics.undistorted(box), side)

    def names(self):
        return sorted(f"{thing.name}{thing.id}" for thing in self.watcher.tracker.objects)

    def _with_arm(self, picture, place):
        kinematics = Kinematics()
        kinematics.set(self.world.joints())
        eye = (kinematics.position("left_eye_cam"), kinematics.rotation("left_eye_cam"))
        hand, elbow = Camera(self._optics.lens, *eye).project([(*place, 0.83), (1.3, 0.2, 0.95)])
        canvas = Image.fromarray(picture)
        ImageDraw.Draw(canvas).line([*hand, *elbow], (205, 155, 130), 24)
        ImageDraw.Draw(canvas).circle(tuple(hand), 26, (205, 155, 130))
        return np.asarray(canvas)
