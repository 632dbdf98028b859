"""Writing a file so that it appears whole or not at all, even after a crash."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yields a path to write to. That file replaces `target` if the block succeeds, and is deleted otherwise."""
    partial = target.with_name(f"{target.name}.partial")
    try:
        yield partial
        _sync(partial)
        partial.replace(target)
        if os.name != "nt":  # Windows cannot open a folder
            _sync(target.parent)
    finally:
        with suppress(OSError):
            partial.unlink()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
