"""The small models: finding, loading, running and training them."""
