"""What keeps the tests from doing the same slow work twice. conftest.py has a fixture to turn off each part."""
