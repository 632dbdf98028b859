"""SQL: anything else."""
