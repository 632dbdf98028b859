"""Changing something at a step of a run, so that the pipeline can continue from there."""
