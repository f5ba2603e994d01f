"""Recall and cost, precision and recall."""
