"""The senses."""
