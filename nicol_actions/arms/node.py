"""The `arms` node: the skills that move an arm, the stop service, and the drivers' heartbeat."""

import asyncio
import contextlib

from geometry_msgs.msg import Point
from nicol_interfaces.msg import TableObjects
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from nicol_actions.arms.arms import PlannedArms
from nicol_actions.arms.planner import MotionPlanner
from nicol_actions.catalogue import skills_of
from nicol_actions.sight import User
from nicol_actions.skills import clear_view
from nicol_actions.timing import Limits
from nicol_core.body import ARMS, HANDS
from nicol_core.ros import messages
from nicol_core.ros.body import RosBody
from nicol_core.ros.runtime import LATCHED, LATEST, STREAM, RosNode, run_node
from nicol_core.ros.sight import RosSight, follow_watched, watch_user
from nicol_core.ros.skills import serve_skills
from nicol_core.scene import TableObject, Vector
from nicol_core.settings.actions import ArmSettings
from nicol_core.skills import HaltError


async def main(node: RosNode) -> None:
    settings, router = node.settings(ArmSettings), None
    if settings.planner == "moveit":
        from nicol_actions.arms.moveit.router import MoveItRouter

        router = await asyncio.to_thread(MoveItRouter)
        node.cleanup.callback(router.close)
    body, user = RosBody(node, *ARMS.values(), *HANDS.values()), User(node.loop.time)
    watch_user(node, user.see)
    follow_watched(node, user.watch)
    focus, stops = (
        node.publisher(Point, "gaze/focus", STREAM),
        node.publisher(Empty, "stop", STREAM),
    )

    def glance(at: Vector) -> None:
        x, y, z = map(float, at)
        focus.publish(Point(x=x, y=y, z=z))

    def stop(_: Trigger.Request) -> Trigger.Response:
        stops.publish(Empty())
        return Trigger.Response(success=True)

    def tell(thing: TableObject) -> None:
        handled.publish(messages.write_objects([thing], node.now()))

    handled = node.publisher(TableObjects, "arms/handled", LATCHED)
    planner = MotionPlanner(settings.user_zone, router)
    arms = PlannedArms(
        body, RosSight(node), user, planner, Limits.of(settings), glance, settings.grasp, tell
    )
    node.subscribe(Empty, "stop", lambda _: arms.doubt_table(), STREAM)
    node.serve(Trigger, "stop", stop)
    serve_skills(
        node,
        skills_of("arms", grasping=settings.grasp != "never"),
        arms,
        halts_on_loss=True,
        before=body.wait_for_joints,
        unlisted=[clear_view],
    )
    heartbeat = node.publisher(Empty, "arms/heartbeat", LATEST)
    await body.connected.wait()
    node.ready()
    while True:
        heartbeat.publish(Empty())
        with contextlib.suppress(HaltError):  # The body has no joints to tell.
            arms.held()  # A thing may be taken from the hand at any time.
        await asyncio.sleep(0.25)


if __name__ == "__main__":
    run_node("arms", main)
