"""What the local engine knows of English: word lists and patterns, and no logic."""
