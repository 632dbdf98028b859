"""The client for a large model, and its prompts."""
