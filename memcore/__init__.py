"""MemLens: a debugger for the long-term memory of LLM agents.

The names in `__all__` are the public API, which later releases keep working. docs/python.md describes it.
Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memcore.model.calls import Endpoint
    from memcore.model.edits import Edit
    from memcore.model.errors import MemLensError
    from memcore.model.run import Settings
    from memcore.model.version import __version__
    from memcore.services.systems import memory_system
    from memcore.services.workspace import Workspace, read
    from memcore.tracer import Tracer

__all__ = [
    "Edit",
    "Endpoint",
    "MemLensError",
    "Settings",
    "Tracer",
    "Workspace",
    "__version__",
    "memory_system",
    "read",
]

_HOMES = {
    "Edit": "model.edits",
    "Endpoint": "model.calls",
    "MemLensError": "model.errors",
    "Settings": "model.run",
    "Tracer": "tracer",
    "Workspace": "services.workspace",
    "__version__": "model.version",
    "memory_system": "services.systems",
    "read": "services.workspace",
}


def __getattr__(name: str) -> object:
    """Imports on first use, so that importing any one part of the package does not load DuckDB."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
