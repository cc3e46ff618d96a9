"""Pointing and giving."""
