"""The benchmarks and their cases. Nothing in the product imports them."""

from pathlib import Path

CASES = Path(__file__).with_name("cases")
