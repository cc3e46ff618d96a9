"""Bodies, each behind the same topics."""
