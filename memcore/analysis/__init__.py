"""Analysis of stored runs. This package reads the trace, and never runs a memory system."""
