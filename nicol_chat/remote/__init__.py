"""The other nodes, as the conversation's robot."""
