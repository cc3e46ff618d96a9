"""Where the head looks."""
