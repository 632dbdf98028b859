"""The operations that the fronts call."""
