"""The one kind of error that is shown to the user as it is."""


class NicolError(Exception):
    """Bad input or a fault that the user can mend. The message is one line that says how."""
