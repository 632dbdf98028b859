"""A real server and a real browser. The benchmarks use them too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright import sync_api

MEMLENS = [str(Path(sys.executable).with_name("memlens"))]
# The headless shell is Chromium without the toolbars, which take a second to draw for each new window.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

PATIENCE_SECONDS = 60  # long enough for a model to load on a busy machine

sync_api.expect.set_options(timeout=PATIENCE_SECONDS * 1000)


class expect:
    """Playwright's, which gives up at once on a locator that matches several elements. This one waits then too.

    Streamlit replaces a page piece by piece, so for a moment a locator may match what is about to go.
    """

    def __init__(self, target):
        self._assertions = sync_api.expect(target)

    def __getattr__(self, name):
        def check(*args, **options):
            deadline = time.monotonic() + PATIENCE_SECONDS
            while True:
                try:
                    return getattr(self._assertions, name)(*args, **options)
                except AssertionError as error:
                    if "strict mode violation" not in str(error) or time.monotonic() > deadline:
                        raise
                    time.sleep(0.1)

        return check


@dataclass
class Server:
    url: str
    port: int
    db: Path


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextmanager
def dashboard(db, command=MEMLENS, cwd=None, port=None, **environment):
    """It ends with a kill."""
    port = port or free_port()
    environment.setdefault("MEMLENS_NO_LIVE_AUDIT", "1")  # it would load the judge in every test of live runs
    environment |= {"MEMLENS_DB": str(db), "STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"}
    with subprocess.Popen(
        command, cwd=cwd or db.parent, env=os.environ | environment, stdout=subprocess.DEVNULL
    ) as process:
        try:
            while not _listening(port):
                assert process.poll() is None, "the server did not start"
                time.sleep(0.1)
            yield Server(f"http://127.0.0.1:{port}", port, db)
        finally:
            process.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium():
    """The system's, or else Playwright's own."""
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    with (
        sync_api.sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=QUIET) as browser,
    ):
        yield browser
