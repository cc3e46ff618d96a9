"""`nicol replay`: a log played again on a body, or put to another language model."""
