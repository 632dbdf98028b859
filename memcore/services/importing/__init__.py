"""From another system's records to a run like any other. It needs no model."""
