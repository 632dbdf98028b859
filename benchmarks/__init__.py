"""Benchmarks of accuracy, speed and durability. docs/figures.md and docs/checker.md have the results."""
