import os
import sys

from nicol_app.refusals import REFUSALS, explain

try:
    from nicol_app.alone.node import read_arguments
    from nicol_app.alone.start import become
    from nicol_app.domain import ros_domain
    from nicol_app.graph import node_environment

    ros_domain()
    os.environ.update(node_environment())
    _, name, *arguments = sys.argv
    become(name, arguments, *read_arguments(name, arguments))
except REFUSALS as error:
    sys.exit(f"nicol: {explain(error)}")
except KeyboardInterrupt:
    pass
