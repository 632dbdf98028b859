"""The release. It is part of every run's identity, so no run mixes the decisions of two releases."""

__version__ = "0.2.0"
