"""Starts DuckDB's engine once, not for every lease. Starting it takes most of a lease's time.

Each lease still gets a new connection, attaches the real file, and lets go of the file at its end.
"""

import os
from contextlib import contextmanager
from types import SimpleNamespace

import duckdb

SWITCH = "MEMLENS_TEST_REUSE_DUCKDB"
"""An environment variable. Without it, no engine is reused."""
_idle_engines = []


def install(files, replace=setattr):
    replace(files, "duckdb", SimpleNamespace(connect=_connect))


def _connect(config):
    return _reusing(config) if SWITCH in os.environ else duckdb.connect(config=config)


@contextmanager
def _reusing(config):
    try:
        engine = _idle_engines.pop()
    except IndexError:
        engine = duckdb.connect(config=config)
    try:
        with engine.cursor() as connection:
            yield connection
        engine.execute("DETACH trace")
    except BaseException:
        engine.close()
        raise
    _idle_engines.append(engine)
