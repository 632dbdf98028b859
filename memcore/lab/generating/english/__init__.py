"""All the words that a generated history is made of."""
