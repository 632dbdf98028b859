"""Python runs this file at the start of each process that a test starts, because its folder is on PYTHONPATH.

It has the process send its calls of a model to the test worker, which has them loaded.
"""

import os
import sys
from functools import partialmethod
from importlib.machinery import PathFinder

ADDRESS = "MEMLENS_TEST_MODELS"
"""The environment variable that names the worker's socket. Without it, no model is shared."""
METHODS = {
    "memcore.inference.adapters": [("Adapter", "classify", 1)],
    "memcore.inference.models": [
        ("Embedder", "embed", 1),
        ("Reranker", "score", 2),
    ],
    "memcore.inference.reader": [("Reader", "complete", 1), ("Reader", "likelihoods", 2)],
    "memcore.inference.tagger": [("Tagger", "tag", 1)],
}
"""Each method that runs a model: its class, its name, and which argument is the list of inputs (0 is self)."""


def call_in_worker(model, method, *args, **options):
    from multiprocessing.connection import Client

    with Client(os.environ[ADDRESS]) as worker:
        worker.send((model, method, args, options))
        reply = worker.recv()
    if isinstance(reply, Exception):
        raise reply
    return reply


def share_models(module):
    if ADDRESS in os.environ:
        for owner, method, _ in METHODS[module.__name__]:
            setattr(getattr(module, owner), method, partialmethod(call_in_worker, method))


class PatchOnImport:
    """Importing the modules here and now would slow every process, and spoil the tests of what gets imported."""

    @staticmethod
    def find_spec(name, path, target=None):
        if name not in METHODS:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_patch(module):
            execute(module)
            share_models(module)

        spec.loader.exec_module = execute_and_patch
        return spec


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, PatchOnImport)
