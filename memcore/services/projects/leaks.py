"""Finds leaks between a project's users."""

from collections.abc import Sequence

from memcore.services.workspace import Workspace


def find(workspace: Workspace, project: str, runs: Sequence[str]) -> None:
    """Call it after `runs` were audited or grew."""
