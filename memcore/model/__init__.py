"""The records that every other part shares. This package imports nothing else of ours."""
