"""Voice activity detection and speech recognition."""
