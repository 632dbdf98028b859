"""SQL: query the database directly."""
