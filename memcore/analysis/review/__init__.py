"""People's labels: giving them, queueing for them, agreeing on them, and taking them elsewhere."""
