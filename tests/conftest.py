import gc
import math
import os
from pathlib import Path

import pytest
from hypothesis import settings

from memcore import Workspace
from memcore.lab import demo
from memcore.services.spreading import backlog
from memcore.services.workspace import database_of, open_trace
from tests.speedups import shared_models, sitecustomize

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

SLOWEST = ("test_forks.py", "test_cases.py", "test_tuning.py", "test_cli.py", "test_workspace.py", "test_demo.py")


def pytest_collection_modifyitems(items):
    """The slow files go first, so that the workers finish together."""
    items.sort(key=lambda item: item.path.name not in SLOWEST and item.path.parent.name != "browser")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would go through all the objects of torch and transformers


@pytest.fixture(autouse=True)
def never_the_users_database(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMLENS_DB", str(tmp_path / "default.duckdb"))


@pytest.fixture(autouse=True, scope="session")
def speedups(tmp_path_factory, worker_id):
    folder = tmp_path_factory.getbasetemp()
    folder_of_run = folder if worker_id == "master" else folder.parent
    with shared_models.sharing(folder_of_run / "outputs.sqlite"), pytest.MonkeyPatch.context() as patch:
        patch.setenv("STREAMLIT_RUNNER_POST_SCRIPT_GC", "false")  # collecting after every click is half a server's work
        patch.setattr(backlog, "LEAST_COST", math.inf)  # with shared models, more processes only add their start-up
        patch.setenv("PYTHONPATH", str(Path(sitecustomize.__file__).parent), prepend=os.pathsep)
        yield


@pytest.fixture
def own_models():
    """For a test of how models load, or of whether they give the same output twice."""
    with shared_models.not_sharing():
        yield


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "traces.duckdb")


@pytest.fixture
def demo_trace(workspace):
    return open_trace(workspace, demo.CLEAN.install(database_of(workspace)))


@pytest.fixture
def faulty_trace(workspace):
    return open_trace(workspace, demo.FAULTY.install(database_of(workspace)))
