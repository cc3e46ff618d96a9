"""NICOL in MuJoCo."""
