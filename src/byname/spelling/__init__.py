"""Phonetic encoders and the similar-pairs join."""
