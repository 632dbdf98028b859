"""`memlens` with no command."""

import os
from pathlib import Path

from memcore.paths import APP_ROOT
from memcore.workspace import Workspace


def serve(db: Path | None, port: int | None) -> None:
    """The very same as `streamlit run app.py`, so that both ways have the same safe configuration."""
    from streamlit.web.cli import main as streamlit

    workspace = Workspace(db)
    workspace.runs()  # a database that cannot be used is reported here, and not in the browser
    os.environ["MEMLENS_DB"] = str(workspace.path)
    arguments = ["run", str(APP_ROOT / "app.py"), *(["--server.port", str(port)] if port else [])]
    streamlit(arguments, prog_name="streamlit")
