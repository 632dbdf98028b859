"""Projects: growing their runs from later logs, and looking at all their users at once."""
