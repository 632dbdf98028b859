import pytest


@pytest.fixture(autouse=True)
def files_open_as_they_do_for_users(own_duckdb):
    pass
