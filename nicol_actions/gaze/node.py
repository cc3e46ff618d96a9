"""The `gaze` node: the skill `look`."""

from geometry_msgs.msg import Point
from nicol_interfaces import msg
from std_msgs.msg import Empty, String

from nicol_actions.catalogue import skills_of
from nicol_actions.gaze.head import Head
from nicol_actions.sight import User
from nicol_core.body import EYE_FRAME, HEAD
from nicol_core.ros import messages
from nicol_core.ros.body import RosBody
from nicol_core.ros.runtime import LATCHED, STREAM, RosNode, run_node
from nicol_core.ros.sight import RosSight, watch_user
from nicol_core.ros.skills import serve_skills
from nicol_core.settings.actions import GazeSettings


async def main(node: RosNode) -> None:
    settings = node.settings(GazeSettings)
    body, user = RosBody(node, HEAD), User(node.loop.time)
    watch_user(node, user.see)
    head = Head(body, RosSight(node), user, settings.speed, settings.linger, settings.attentive)

    def on_user(seen: msg.User) -> None:
        head.other_camera = seen.present and seen.camera != EYE_FRAME

    node.subscribe(msg.User, "user", on_user, LATCHED)
    node.subscribe(String, "activity", lambda now: head.show(now.data), LATCHED)
    node.subscribe(Point, "gaze/focus", lambda at: head.glance_at(messages.read_point(at)), STREAM)
    node.subscribe(Empty, "stop", lambda _: head.stop(), STREAM)
    serve_skills(node, skills_of("gaze"), head)
    await body.connected.wait()
    node.ready()


if __name__ == "__main__":
    run_node("gaze", main)
