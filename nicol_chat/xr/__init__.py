"""The avatar's side of the conversation: what it has seen, and what an instruction asks of it."""
