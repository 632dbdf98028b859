"""The engine that has a large model do a stage's work, at any OpenAI-compatible endpoint."""
