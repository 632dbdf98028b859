"""Live spaces: memory that an agent reads and writes while it runs. Each call is a step of a run."""
