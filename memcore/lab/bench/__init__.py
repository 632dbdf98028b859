"""Measuring the pipeline on conversations with gold. It runs in memory, and stores nothing."""
