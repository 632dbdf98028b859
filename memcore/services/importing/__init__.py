"""Turns another system's records into an ordinary run. No model is needed."""
