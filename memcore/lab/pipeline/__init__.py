"""Training the local pipeline's models from data/training."""
