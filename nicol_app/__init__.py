"""The programs that users run: the `nicol` command, the launchers, the doctor, the studies."""
