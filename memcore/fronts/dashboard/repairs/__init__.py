"""The Repairs page."""
