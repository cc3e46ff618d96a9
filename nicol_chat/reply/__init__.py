"""A streamed reply as sentences, tags and thoughts."""
