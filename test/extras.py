"""Skips a test whose optional library is not installed."""

import importlib.util

import pytest


def needs(module):
    return pytest.mark.skipif(not importlib.util.find_spec(module), reason="needs an extra")
