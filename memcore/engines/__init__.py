"""Engines implement the protocols in memcore.pipeline.protocols."""
