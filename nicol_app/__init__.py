"""The `nicol` command, the supervisor and the web console."""
