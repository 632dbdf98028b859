"""Compares two runs, from their traces."""
