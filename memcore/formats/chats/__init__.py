"""The readers of conversations."""
