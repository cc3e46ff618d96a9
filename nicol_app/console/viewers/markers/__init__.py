"""The scene as markers."""
