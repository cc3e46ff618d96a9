"""`nicol doctor`: checks a set-up, and says how to mend it."""
