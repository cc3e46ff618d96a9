"""The executables that `ros2 run` finds. Each starts the node of its own name."""

import os
import sys
from pathlib import Path

from nicol_core.paths import node_python


def main() -> None:
    """This runs in ROS's Python, and changes to the one that has our libraries."""
    python, name = node_python(), Path(sys.argv[0]).name
    os.execv(python, [python, "-Pm", "nicol_app.start.standalone", name, *sys.argv[1:]])
