"""What two or more of the other packages need."""

import os

# MuJoCo reads this when it is first imported. Every picture here is rendered without a window.
os.environ.setdefault("MUJOCO_GL", "egl")
