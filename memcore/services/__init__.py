"""What can be done, for the fronts to call."""
