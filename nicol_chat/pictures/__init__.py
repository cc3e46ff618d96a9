"""Answers questions from the cameras' pictures."""
