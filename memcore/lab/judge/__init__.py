"""Training the local judge from data/training, and measuring it."""
