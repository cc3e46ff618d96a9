#!/usr/bin/env python3
"""Each file in `libexec` is a link to this one, and starts the node of its own name."""

import os
import sys
from pathlib import Path

from nicol_core.paths import node_python

if __name__ == "__main__":
    python, name = node_python(), Path(sys.argv[0]).name
    os.execv(python, [python, "-Pm", "nicol_app.alone", name, *sys.argv[1:]])
