"""Memory systems: their protocol, our own system, and the assembly of runs from the records of others."""
