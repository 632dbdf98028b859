"""Turning another system's records into steps."""
