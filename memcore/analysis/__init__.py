"""What is made of a stored run. It reads the trace, and never runs a memory system."""
