"""Changing something at a step of a run, so that the pipeline can go on from there."""
