"""Tasks of several steps: a thought, an action, and an observation before the next."""
