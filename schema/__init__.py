"""The schema of the built-in types, and the emitters that turn it into code."""
