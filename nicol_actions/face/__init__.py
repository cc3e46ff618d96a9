"""The facial expression."""
