"""The catalog of names that no algorithm can compute."""
