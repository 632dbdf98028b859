"""Tools for making and measuring MemLens itself."""
