"""Property tests try the same examples in each run. NICOL_EXAMPLES=50 tries 50 times as many."""

import os

from hypothesis import HealthCheck, settings


def seeded(examples):
    return settings(
        max_examples=examples * int(os.environ.get("NICOL_EXAMPLES", 1)),
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
