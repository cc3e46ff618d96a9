import os
import sys

from nicol_app.start.refusals import REFUSALS, explain

try:
    from nicol_app.start.domain import ros_domain
    from nicol_app.start.graph import node_environment
    from nicol_app.start.standalone.arguments import read_arguments
    from nicol_app.start.standalone.start import become

    ros_domain()
    os.environ.update(node_environment())
    _, name, *arguments = sys.argv
    become(name, arguments, *read_arguments(name, arguments))
except REFUSALS as error:
    sys.exit(f"nicol: {explain(error)}")
except KeyboardInterrupt:
    pass
