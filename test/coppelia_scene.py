"""The part of CoppeliaSim's `sim` that the driver uses, on our MuJoCo robot.

Names, arguments and constants are those of CoppeliaSim's source. Unlike CoppeliaSim, this refuses
an argument too many or of a loose type. The two scenes follow the NICOL group's scripts for them.
"""

import itertools
import math
from dataclasses import dataclass, field

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from nicol_core.body import EYE_FRAME, HANDS, REST
from nicol_core.kinematics import FIXED, LEFT_ARM, LOOSE, RIGHT_ARM, mimicked_joints
from nicol_drivers.sim.motors import motorised_spec
from nicol_drivers.sim.stage import Decor, add_stage

STEP = 0.05  # s
STOPPED, PAUSED, RUNNING, STOPPING = 0x00, 0x08, 0x11, 0x16
LAYER, WIDTH, HEIGHT, ANGLE, PERSPECTIVE, STATIC, RESPONDABLE = (
    10,
    1002,
    1003,
    1004,
    1018,
    3003,
    3004,
)
CONSTANTS = {
    "colorcomponent_ambient_diffuse": 0,
    "handle_world": -1,
    "mujoco_body_friction1": 43001,
    "mujoco_body_friction3": 43003,
    "mujoco_body_condim": 44001,
    "objintparam_visibility_layer": LAYER,
    "shapeintparam_respondable": RESPONDABLE,
    "shapeintparam_static": STATIC,
    "simulation_advancing_abouttostop": 0x15,
    "simulation_advancing_lastbeforestop": STOPPING,
    "simulation_advancing_running": RUNNING,
    "simulation_paused": PAUSED,
    "simulation_stopped": STOPPED,
    "texturemap_plane": 0,
    "visionfloatparam_perspective_angle": ANGLE,
    "visionintparam_perspective_operation": PERSPECTIVE,
    "visionintparam_resolution_x": WIDTH,
    "visionintparam_resolution_y": HEIGHT,
}
_SLIDING, _ROLLING, _CONDIM = (
    CONSTANTS[f"mujoco_body_{name}"] for name in ("friction1", "friction3", "condim")
)
# Where the group's scripts send the robot first: not our rest.
HOME = dict.fromkeys(REST, 0.0) | {"l_joint1": -1.57, "r_joint1": 1.57}
EYE_AHEAD = 0.015  # m; the sensor is not quite where our URDF has the eye
_MOTORS = ("jointT00", "jointT", "jointI", "jointM", "jointLR")


class LuaError(Exception):
    pass


def need(condition, message):
    if not condition:
        raise LuaError(message)


@dataclass
class Thing:
    alias: str
    kind: str
    uid: int
    parent: int = -1
    new: bool = False  # made while the simulation ran
    params: dict = field(default_factory=dict)
    # A joint stands at `offset + scale * angle` of the MuJoCo joints that it drives.
    drives: tuple = ()
    scale: float = 1.0
    offset: float = 0.0
    meshes: tuple = ()  # vertices and indices; a compound shape has several
    pose: tuple = (0, 0, 0, 1, 0, 0, 0)  # of a shape in the world
    colour: tuple = (1, 1, 1)
    mass: float = 1.0
    texture: int = -1


class Sim:
    """Each method in camelCase is a function of the remote API."""

    def __init__(self, protocol, scene, posture=HOME):
        self.protocol, self.posture = protocol, posture
        self.state, self.named, self.textures = STOPPED, {}, {}
        self.explicit = True
        self._uids, self._first_handle = itertools.count(1), itertools.count(10, 7)
        self._renderer = self._data = None
        self.loadScene(scene)

    def loadScene(self, name: str):
        need(self.state == STOPPED, "simulation is not stopped.")
        self.things, self._handles = {}, itertools.count(next(self._first_handle))
        self._reset()
        if name == "empty.ttt":
            return
        leaders = mimicked_joints()
        # nicol_hri.ttt has the head's pitch, and the right thumb, the other way round.
        mirrored = {"joint_head_y", "r_jointT0"} if name == "nicol_hri.ttt" else ()
        for joint in (*REST, *leaders):
            self._add(joint, "joint", drives=(joint,), scale=-1 if joint in mirrored else 1)
        for side, hand in HANDS.items() if name == "nicol.ttt" else ():
            for motor, joint in zip(_MOTORS, hand.joints, strict=True):
                pulled = (joint, *(each for each in leaders if leaders[each] == joint))
                self._add(f"{side[0]}_{motor}", "joint", drives=pulled, scale=4, offset=-math.pi)
        lens = {WIDTH: 256, HEIGHT: 256, ANGLE: math.radians(110), PERSPECTIVE: 1}
        self._add("left_eye_sensor", "sensor", params=lens)
        self._add("face_link_visual", "shape")

    def startSimulation(self):
        self.state = RUNNING if self.state != STOPPING else STOPPING
        return 1

    def pauseSimulation(self):
        self.state = PAUSED if self.state == RUNNING else self.state
        return 1

    def stopSimulation(self):
        self.state = STOPPING if self.state != STOPPED else STOPPED
        return 1

    def getSimulationState(self):
        return self.state

    def getSimulationTime(self):
        return self.time

    def setNamedStringParam(self, name: str, value: str):
        self.named[name] = value

    def getNamedStringParam(self, name: str):
        return self.named[name].encode() if name in self.named else None

    def getObject(self, path: str, options: dict = {}):  # noqa: B006
        need(path.startswith("/") and options.keys() <= {"noError"}, "ill formatted path.")
        handle = next((h for h, thing in self.things.items() if thing.alias == path[1:]), -1)
        need(handle >= 0 or options.get("noError"), "object does not exist.")
        return handle

    def getObjectUid(self, handle: int):
        return self._get(handle).uid

    def getObjectsInTree(self, handle: int):
        self._get(handle)
        children = [child for child, thing in self.things.items() if thing.parent == handle]
        return [handle, *(each for child in children for each in self.getObjectsInTree(child))]

    def setObjectAlias(self, handle: int, alias: str):
        need(alias.replace("_", "").isalnum(), "illegal alias.")
        self._get(handle).alias = alias

    def setObjectParent(self, handle: int, parent: int, keep_in_place: bool):
        need(keep_in_place and self._get(parent), "the stand-in only keeps objects in place.")
        self._change(handle).parent = parent

    def removeObjects(self, handles: list):
        for handle in handles:
            self._change(handle)
            del self.things[handle]
        for thing in self.things.values():
            thing.parent = -1 if thing.parent in handles else thing.parent
        used = {thing.texture for thing in self.things.values()}
        self.textures = {key: value for key, value in self.textures.items() if key in used}

    def getJointPosition(self, handle: int):
        joint = self._get(handle, "joint")
        return joint.offset + joint.scale * self.angle(joint.drives[0])

    def setJointTargetPosition(self, handle: int, position: float):
        joint = self._get(handle, "joint")
        self.targets |= dict.fromkeys(joint.drives, (position - joint.offset) / joint.scale)

    def getObjectMatrix(self, handle: int, frame: int):
        need(frame == -1, "the stand-in only knows the world's frame.")
        thing, data = self._get(handle), self._physics()
        if thing.kind == "sensor":  # It looks along z, with y up.
            camera = data.camera("eye")
            axes, place = camera.xmat.reshape(3, 3) * [-1, 1, -1], camera.xpos
        else:  # A joint turns about z.
            joint = data.joint(self._get(handle, "joint").drives[0])
            z, place = joint.xaxis * np.sign(thing.scale), joint.xanchor
            x = np.linalg.svd([z])[2][1]
            axes = np.c_[x, np.cross(z, x), z]
        return np.c_[axes, place].ravel().tolist()

    def getObjectPosition(self, handle: int, frame: int):
        need(frame == -1, "the stand-in only knows the world's frame.")
        return [float(each) for each in self._get(handle, "shape").pose[:3]]

    def setObjectPosition(self, handle: int, second: int | list, third: int | list):
        swapped = self.protocol == 2 and isinstance(second, list)
        frame, place = (third, second) if swapped else (second, third)
        need(frame == -1 and np.shape(place) == (3,), "one of the function's argument types.")
        shift = np.subtract(place, self._get(handle, "shape").pose[:3])
        for thing in map(self._change, self.getObjectsInTree(handle)):
            thing.pose = (*(thing.pose[:3] + shift), *thing.pose[3:])

    def getObjectInt32Param(self, handle: int, parameter: int):
        return self._parameter(self._get(handle), parameter, int)

    def getObjectFloatParam(self, handle: int, parameter: int):
        return self._parameter(self._get(handle), parameter, float)

    def setObjectInt32Param(self, handle: int, parameter: int, value: int):
        self._parameter(self._get(handle), parameter, int)
        self._change(handle).params[parameter] = value

    def setEngineFloatParam(self, parameter: int, handle: int, value: float):
        need(parameter in (_SLIDING, _ROLLING), "invalid parameter.")
        self._change(handle, "shape").params[parameter] = value

    def setEngineInt32Param(self, parameter: int, handle: int, value: int):
        need(parameter == _CONDIM, "invalid parameter.")
        self._change(handle, "shape").params[parameter] = value

    def resetDynamicObject(self, handle: int):
        self._change(handle)

    def createDummy(self, size: float):
        return self._add("Dummy", "dummy")

    def createShape(self, options: int, shading: float, vertices: list, indices: list):
        need(len(vertices) % 3 == len(indices) % 3 == 0, "bad vertices.")
        need(all(type(i) is int and 0 <= i < len(vertices) / 3 for i in indices), "bad indices.")
        params = {LAYER: 1, STATIC: 1, RESPONDABLE: 0, _SLIDING: 1.0, _ROLLING: 1e-4, _CONDIM: 3}
        return self._add("Shape", "shape", meshes=((vertices, indices),), params=params)

    def groupShapes(self, handles: list):
        meshes = tuple(mesh for each in handles for mesh in self._get(each, "shape").meshes)
        self.removeObjects(handles[:-1])
        self._change(handles[-1]).meshes = meshes
        return handles[-1]

    def setObjectColor(self, handle: int, index: int, component: int, rgb: list):
        need((index, component, len(rgb)) == (0, 0, 3), "invalid argument.")
        self._change(handle, "shape").colour = rgb
        return True

    def computeMassAndInertia(self, handle: int, density: float):
        shape = self._change(handle, "shape")
        hulls = [ConvexHull(np.reshape(vertices, (-1, 3))) for vertices, _ in shape.meshes]
        shape.mass = density * sum(hull.volume for hull in hulls)
        return 1

    def createTexture(
        self, file: str, options: int, plane: list, uv: list, xyg: list, fixed: int, size: list
    ):
        need(not file, "file not found.")
        need([*map(len, (plane, uv, xyg, size))] == [2, 2, 3, 2], "wrong size of a table.")
        texture = next(self._uids)
        self.textures[texture] = np.zeros((size[1], size[0], 3), np.uint8)
        return self._add("Plane", "shape", texture=texture), texture, size

    def writeTexture(self, texture: int, options: int, data: bytes):
        need(texture in self.textures, "texture does not exist.")
        need(len(data) == self.textures[texture].size, "invalid buffer size.")
        self.textures[texture][::-1].flat = np.frombuffer(data, np.uint8)
        return 1

    def setShapeTexture(
        self, handle: int, texture: int, mode: int, options: int, uv: list, at: list, turn: list
    ):
        need(texture in self.textures, "texture does not exist.")
        need([*map(len, (uv, at, turn))] == [2, 3, 3], "wrong size of a table.")
        self._get(handle, "shape").texture = texture
        return 1

    def getShapeTextureId(self, handle: int):
        return self._get(handle, "shape").texture

    def getExplicitHandling(self, handle: int):
        self._get(handle, "sensor")
        return int(self.explicit)

    def handleVisionSensor(self, handle: int):
        need(self.explicit, "object not tagged for explicit handling.")
        self._render(self._get(handle, "sensor"))
        return 0, [0.0] * 15

    def getVisionSensorImg(self, handle: int):
        sensor = self._get(handle, "sensor")
        if not self.explicit:
            self._render(sensor)
        size = [sensor.params[WIDTH], sensor.params[HEIGHT]]
        blank = self._image is None or list(self._image.shape[1::-1]) != size
        return bytes(3 * math.prod(size)) if blank else self._image[::-1].tobytes(), size

    def step(self):
        if self.state == STOPPING:
            self.state = STOPPED
            self.removeObjects([handle for handle, thing in self.things.items() if thing.new])
            self._reset()
        elif self.state == RUNNING:
            data = self._physics()
            before, after = data.ctrl.copy(), np.array([self.targets[n] for n in self._motors])
            for part in range(1, 11):  # A servo of limited speed, not a jolt.
                data.ctrl = before + (after - before) * part / 10
                mujoco.mj_step(data.model, data)
            mujoco.mj_forward(data.model, data)
            self.time += STEP
            self._angles = {name: float(data.joint(name).qpos[0]) for name in self._joints}
            for handle in self._loose:
                for each in self.getObjectsInTree(handle):
                    self.things[each].pose = tuple(data.joint(f"free{handle}").qpos)

    def angle(self, joint):
        """As our URDF counts it."""
        return self._angles[joint]

    def named_things(self, alias):
        return [thing for thing in list(self.things.values()) if thing.alias == alias]

    def close(self):
        if self._renderer:
            self._renderer.close()
        self._renderer = None

    def _reset(self):
        followers = {name: self.posture[leader] for name, leader in mimicked_joints().items()}
        self._angles = self.posture | followers
        self.targets, self.time, self._image, self._data = dict(self._angles), 0.0, None, None

    def _add(self, alias, kind, **details):
        handle = next(self._handles)
        self.things[handle] = Thing(
            alias, kind, next(self._uids), new=self.state != STOPPED, **details
        )
        return handle

    def _get(self, handle, kind=None):
        need(handle in self.things, "object does not exist.")
        need(kind in (None, self.things[handle].kind), f"object is not a {kind}.")
        return self.things[handle]

    def _change(self, handle, kind=None):
        thing = self._get(handle, kind)
        if thing.kind == "sensor" or thing.params.get(STATIC) == 0:
            self._data = None  # A shape joins the model, with its children, once it is dynamic.
        return thing

    def _parameter(self, thing, parameter, kind):
        need(type(thing.params.get(parameter)) is kind, "invalid parameter.")
        return thing.params[parameter]

    def _render(self, sensor):
        data, size = self._physics(), (sensor.params[HEIGHT], sensor.params[WIDTH])
        if not self._renderer or self._renderer.model is not data.model:
            self.close()
            self._renderer = mujoco.Renderer(data.model, *size)
        upright = math.atan(math.tan(sensor.params[ANGLE] / 2) * size[0] / max(size))
        data.model.camera("eye").fovy = math.degrees(2 * upright)
        self._renderer.update_scene(data, "eye")
        self._image = self._renderer.render()

    def _physics(self):
        loose = [h for h, thing in self.things.items() if thing.params.get(STATIC) == 0]
        if self._data is None or loose != self._loose:
            self._loose = loose
            self._data = self._build()
        return self._data

    def _build(self):
        spec = motorised_spec(STEP / 10)
        self._joints = [joint.name for joint in spec.joints]
        self._motors = [motor.name for motor in spec.actuators]
        add_stage(spec, Decor())
        spec.body(EYE_FRAME).cameras[0].pos = [0, 0, EYE_AHEAD]
        for handle in self._loose:
            pose = self.things[handle].pose
            body = spec.worldbody.add_body(pos=pose[:3], quat=pose[3:])
            body.add_freejoint(name=f"free{handle}")
            for part in self.getObjectsInTree(handle):
                for mesh in self.things[part].meshes:
                    self._add_geom(spec, body, self.things[part], mesh)
        data = mujoco.MjData(spec.compile())
        for name in self._joints:
            data.joint(name).qpos = self._angles[name]
        data.ctrl = [self.targets[name] for name in self._motors]
        mujoco.mj_forward(data.model, data)
        return data

    def _add_geom(self, spec, body, shape, mesh):
        solid, params = shape.params[RESPONDABLE], shape.params
        name = f"mesh{len(spec.meshes)}"
        spec.add_mesh(name=name, uservert=mesh[0], userface=mesh[1])
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname=name,
            rgba=[*shape.colour, 1],
            group=0 if params[LAYER] & 0xFF else 3,
            mass=0 if params[STATIC] else shape.mass / len(shape.meshes),
            contype=LOOSE * solid,
            conaffinity=(LEFT_ARM | RIGHT_ARM | FIXED | LOOSE) * solid,
            condim=params[_CONDIM],
            friction=[params[_SLIDING], 0.005, params[_ROLLING]],
            priority=1,
        )
