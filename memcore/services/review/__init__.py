"""Labelling a run or a project: its items and queues, and the evidence that a reviewer is shown."""
