"""What MemLens knows of English: word lists and patterns, and no logic."""
