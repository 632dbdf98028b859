"""Judging memories, whichever system made them."""
