"""Runs the `nicol` command as a user would."""

import subprocess
import sys

BARE = (
    "import sys; sys.modules.update(dict.fromkeys("
    "['rclpy', 'mujoco', 'xllamacpp', 'scipy', 'huggingface_hub'])); "
    "from nicol_app.cli.main import main; sys.exit(main())"
)
LEMON = [{"name": "lemon", "x": 0.5, "y": 0, "id": 7}]


def nicol(*arguments, stdin="", bare=True):
    command = [sys.executable, *(["-c", BARE] if bare else ["-m", "nicol_app"]), *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=120)
