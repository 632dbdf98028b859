"""Memory systems: our own, and the assembly of runs from the records of others."""
