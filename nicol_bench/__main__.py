"""`nicol bench`, which the `nicol` command hands over to this program."""

import sys
from collections.abc import Sequence

from nicol_app.cli.main import run_command


def run(argv: Sequence[str]) -> int:
    """Imports here, so that even a missing library is reported in one line."""
    from nicol_app.start.llm import chosen_profile
    from nicol_bench.arguments import bench_parser
    from nicol_bench.run import run_bench
    from nicol_core.profiles import load_profile

    arguments = bench_parser().parse_args(argv)
    if "llm" in arguments:
        return run_bench(chosen_profile(vars(arguments), avatar=arguments.name == "xr"), arguments)
    return run_bench(load_profile(arguments.profile), arguments)


if __name__ == "__main__":
    sys.exit(run_command(run, sys.argv[1:]))
