"""Checks the scene before anything starts."""

from nicol_avatar.scenes import load_scene


def check(scene: str) -> list[str]:
    """Things to say in it. Raises NicolError for a mistake in its file."""
    return list(load_scene(scene).suggestions)
