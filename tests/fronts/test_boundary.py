"""The linters keep the store's imports out of the fronts. This covers what they cannot see: attributes."""

import re

from memcore.paths import APP_ROOT


def test_no_front_reaches_the_database_through_a_trace():
    files = [APP_ROOT / "app.py", *APP_ROOT.glob("pages/*.py"), *APP_ROOT.glob("memcore/fronts/**/*.py")]
    files += APP_ROOT.glob("memcore/fronts/**/*.html")  # a template can read an attribute too
    assert len(files) > 50
    assert [file for file in files if re.search(r"\._?database\b", file.read_text(encoding="utf-8"))] == []
