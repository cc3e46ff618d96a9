"""What the launch files share. It runs in ROS's Python, which need not have our libraries."""

import atexit
import json
import subprocess
from typing import Any

from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction
from launch.substitutions import LaunchConfiguration

from nicol_app.start.options import launch_options
from nicol_core.errors import NicolError
from nicol_core.paths import node_python

_RESPAWN_DELAY = 2.0  # s
_PATIENCE = "15"  # s for a node to end; all of them at once can take more than the usual 5
_TF = "robot_state_publisher"


def describe(command: str) -> LaunchDescription:
    """The processes of `nicol COMMAND`, with its options as launch arguments."""

    def start(context: LaunchContext) -> list[Action]:
        configured = context.launch_configurations
        given = {each.name: configured[each.name] for each in options}
        if pushed := configured.get("ros_namespace"):  # by a launch file that includes this one
            own = given["namespace"]
            given["namespace"] = own if own.startswith("/") else f"{pushed}/{own}"
        if not (plan := _plan(command, given)):
            return []
        actions = [_kept_up(**process) for process in plan["processes"]]
        actions += [_tf(**plan["tf"])] if plan["tf"] else []
        return actions + ([LogInfo(msg=f"The console is at {plan['url']}")] if plan["url"] else [])

    options = launch_options(command)
    declared = [
        DeclareLaunchArgument(o.name, default_value="", description=o.help) for o in options
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _plan(command: str, given: dict[str, str]) -> Any:
    """What `nicol_app.start.launch_plan` answers, or None after Ctrl-C."""
    planner = subprocess.Popen(
        [node_python(), "-Pm", "nicol_app.start.launch_plan", command, json.dumps(given)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    atexit.register(planner.communicate)
    try:
        line = next(iter(planner.stdout or ()), b"")
    except KeyboardInterrupt:
        planner.terminate()
        return None
    plan = json.loads(line) if line else {"refusal": "The start has failed; the cause is above."}
    if "refusal" in plan:
        raise NicolError(plan["refusal"])  # `launch` prints it as one line, and exits with 1.
    return plan


def _tf(arguments: list[str], environment: dict[str, str]) -> Action:
    try:
        prefix = get_package_prefix(_TF)
    except PackageNotFoundError:
        return LogInfo(msg=f"There is no TF, since {_TF} is not installed. The robot needs none.")
    return _kept_up(_TF, [f"{prefix}/lib/{_TF}/{_TF}", *arguments], environment)


def _kept_up(name: str, command: list[str], environment: dict[str, str]) -> Action:
    return ExecuteProcess(
        # After SIGTERM or SIGKILL, `launch` would leave its processes running.
        cmd=["setpriv", "--pdeathsig", "TERM", *command],
        name=name,
        env=environment,
        output="screen",
        respawn=True,
        respawn_delay=_RESPAWN_DELAY,
        sigterm_timeout=LaunchConfiguration("sigterm_timeout", default=_PATIENCE),
    )
