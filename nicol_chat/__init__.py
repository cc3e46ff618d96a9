"""The conversation: prompt, language model, reply parser and turn."""
