"""Finding, running and training the small models, and the client for a large model."""
