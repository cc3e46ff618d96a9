"""For studies: the log of a conversation, its recordings, and its replay."""
