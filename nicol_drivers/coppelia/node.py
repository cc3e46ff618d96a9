"""The `coppelia` node: a NICOL scene in CoppeliaSim, behind the body contract."""

from typing import Any

import numpy as np
from nicol_interfaces.msg import TableObjects
from nicol_interfaces.srv import SetScene
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Header, String

from nicol_core.body import EYE_FRAME, Joints
from nicol_core.camera import Lens
from nicol_core.errors import NicolError
from nicol_core.ros import messages
from nicol_core.ros.driver import Interlock, serve_body
from nicol_core.ros.runtime import LATCHED, LATEST, RosNode, run_node
from nicol_core.scene import TableObject
from nicol_core.settings.simulators import CoppeliaSettings
from nicol_drivers.coppelia.simulator import Simulator


class _Topics:
    def __init__(self, node: RosNode, interlock: Interlock) -> None:
        self._node, self._interlock = node, interlock
        self._states = node.publisher(JointState, "joint_states", LATEST)
        self._images = node.publisher(Image, "left_eye_cam/image_raw", LATEST)
        self._infos = node.publisher(CameraInfo, "left_eye_cam/camera_info", LATEST)
        self._truth = node.publisher(TableObjects, "sim/truth", LATCHED)

    def now(self) -> Any:
        return self._node.now()

    def joints(self, joints: Joints) -> None:
        header = Header(stamp=self.now())
        self._states.publish(JointState(header=header, name=[*joints], position=[*joints.values()]))

    def picture(self, rgb: NDArray[np.uint8], lens: Lens, stamp: Any) -> None:
        header = Header(stamp=stamp, frame_id=EYE_FRAME)
        self._infos.publish(messages.write_lens(lens, header))
        self._images.publish(messages.write_image(rgb, header))
        self._node.ready()

    def truth(self, objects: list[TableObject]) -> None:
        self._truth.publish(messages.write_objects(objects, self.now()))

    def fault(self, sentence: str) -> None:
        self._interlock.fault(sentence)
        self._node.ros.get_logger().info(sentence or "The simulation runs.")

    def warn(self, text: str) -> None:
        self._node.warn(text)


async def main(node: RosNode) -> None:
    interlock = Interlock(node, simulated=True)
    simulator = Simulator(node.settings(CoppeliaSettings), _Topics(node, interlock))

    def set_scene(request: SetScene.Request) -> SetScene.Response:
        """It does not wait for the simulator: no message, not even a stop, arrives meanwhile."""
        try:
            simulator.set_objects([messages.read_object(thing) for thing in request.objects])
        except NicolError as error:
            return SetScene.Response(ok=False, message=str(error))
        return SetScene.Response(ok=True)

    serve_body(node, simulator, interlock)
    node.subscribe(String, "activity", lambda m: setattr(simulator, "activity", m.data), LATCHED)
    node.serve(SetScene, "sim/set_scene", set_scene)
    await simulator.run()


if __name__ == "__main__":
    run_node("coppelia", main)
