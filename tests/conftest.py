import pytest
from hypothesis import settings

from memcore import Workspace
from memcore.inference.adapters import Adapter
from memcore.lab import demo
from memcore.services.workspace import database_of, open_trace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def never_the_users_database(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMLENS_DB", str(tmp_path / "default.duckdb"))


@pytest.fixture(autouse=True, scope="session")
def each_pair_is_judged_once():
    """Many tests audit the same few conversations. The answers are the real adapters', kept for the worker's life."""
    classify, known = Adapter.classify, {}

    def remembering(adapter, pairs):
        new = [pair for pair in dict.fromkeys(pairs) if (adapter.key, pair) not in known]
        known.update(zip([(adapter.key, pair) for pair in new], classify(adapter, new), strict=True))
        return [dict(known[adapter.key, pair]) for pair in pairs]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Adapter, "classify", remembering)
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
