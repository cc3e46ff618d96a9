"""The language model: a client for any server, and the local server."""
