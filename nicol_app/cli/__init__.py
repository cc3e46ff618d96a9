"""The `nicol` command, and those of its subcommands that start no robot."""
