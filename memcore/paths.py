"""Where the dashboard's scripts and the demo are: beside the package in a checkout, and inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
