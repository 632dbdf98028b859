"""Loads each model once in a test worker, and computes each output once in a run of the tests.

The outputs are the real models'. They are kept in a file that all workers share and that starts empty on every run.
The servers and commands that a test starts ask its worker for them, by way of sitecustomize.py.
"""

import hashlib
import inspect
import os
import pickle
import socketserver
import sqlite3
import tempfile
import threading
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection

import numpy as np
import pytest

from tests.speedups.sitecustomize import ADDRESS, METHODS


@contextmanager
def sharing(file):
    with Outputs(file) as outputs, _serving() as address, pytest.MonkeyPatch.context() as patch:
        for module, methods in METHODS.items():
            for name, method, position in methods:
                owner = getattr(import_module(module), name)
                patch.setattr(owner, method, _cached(getattr(owner, method), position, outputs))
        patch.setenv(ADDRESS, address)
        yield


@contextmanager
def not_sharing():
    """Every call reaches its model, and a new process loads models of its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(ADDRESS, raising=False)
        yield


class Outputs:
    """A table of pickled outputs, for any number of threads and processes."""

    def __init__(self, file):
        self._lock = threading.Lock()
        self._db = sqlite3.connect(file, timeout=60, check_same_thread=False)
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute("CREATE TABLE IF NOT EXISTS outputs (key PRIMARY KEY, output)")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._lock:
            self._db.close()

    def read(self, keys):
        with self._lock:
            found = [self._db.execute("SELECT * FROM outputs WHERE key = ?", [key]).fetchall() for key in keys]
        return {key: pickle.loads(output) for rows in found for key, output in rows}

    def add(self, keys, outputs):
        """The first output for a key stays, so that every test sees the same one."""
        rows = list(zip(keys, map(pickle.dumps, outputs), strict=True))
        with self._lock, self._db:
            self._db.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", rows)


def _cached(method, position, outputs):
    signature = inspect.signature(method)
    batch = list(signature.parameters)[position]

    def cached(*args, **options):
        arguments = signature.bind(*args, **options).arguments
        if ADDRESS not in os.environ or not arguments[batch]:
            return method(*args, **options)
        items = arguments.pop(batch)
        # An adapter's repr leaves out its weights, and its key does not.
        call = (method.__qualname__, arguments, getattr(args[0], "key", None))
        keys = [hashlib.sha256(repr((call, item)).encode()).digest() for item in items]
        known = outputs.read(keys)
        if new := {key: item for key, item in zip(keys, items, strict=True) if key not in known}:
            outputs.add(new, method(**arguments, **{batch: list(new.values())}))
            known |= outputs.read(new)
        results = [known[key] for key in keys]
        return np.stack(results) if isinstance(results[0], np.ndarray) else results

    return cached


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        # Some tests kill the caller halfway.
        with suppress(EOFError, OSError), Connection(os.dup(self.request.fileno())) as caller:
            model, method, args, options = caller.recv()
            try:
                reply = getattr(model, method)(*args, **options)
            except Exception as error:
                reply = error
            caller.send(reply)


@contextmanager
def _serving():
    with (
        tempfile.TemporaryDirectory() as folder,  # pytest's own folders can be too long for a socket's path
        socketserver.ThreadingUnixStreamServer(f"{folder}/models", _Handler) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address
        finally:
            server.shutdown()
