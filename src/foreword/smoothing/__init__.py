"""Counts in; a probability and a back-off weight for each node out."""
