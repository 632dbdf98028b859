"""The three stages and their indexes. They emit events, and know no database and no UI."""
