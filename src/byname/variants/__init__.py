"""Nets: every method of bringing the variants of a name together."""
