"""The trace in DuckDB. All SQL is in this package, and docs/trace.md describes the schema."""
