"""Asking a run questions of one's own: why an answer missed, and the questions that are kept."""
