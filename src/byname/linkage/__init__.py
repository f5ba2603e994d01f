"""Linking two files, and finding duplicates."""
