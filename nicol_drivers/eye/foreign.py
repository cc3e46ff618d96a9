"""The clocks of nodes that are not ours."""

_OLDEST, _NEWEST = 0.5, -0.05  # s, of a message that has just arrived


def on_our_clock(stamp: float, now: float) -> float:
    """The stamp, or the time of arrival if the sender keeps another time, as a simulator does."""
    return stamp if _NEWEST <= now - stamp <= _OLDEST else now
