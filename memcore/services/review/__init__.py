"""Labelling a run: its items and queues, and the evidence that a reviewer is shown."""
