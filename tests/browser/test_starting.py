"""Each way to start the dashboard."""

import subprocess
import sys
import zipfile
from urllib.request import urlopen

import pytest

from tests.browser.harness import dashboard, expect
from tests.helpers import ROOT


@pytest.mark.usefixtures("own_models")
def test_streamlit_run_shows_the_demo_with_no_model(browser, tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", "app.py"]
    no_models = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    with dashboard(tmp_path / "t.duckdb", command, cwd=ROOT, **no_models) as server, browser.new_page() as page:
        page.goto(f"{server.url}/ask?step=19")  # a deep link as the very first visit
        expect(page.locator(".answer")).to_have_text("Kestrel Maps")
        page.goto(f"{server.url}/replay?step=14")  # Streamlit itself serves the default page only at the root
        expect(page.locator(".position")).to_contain_text("Step 14 of")
        expect(page.get_by_text("Page not found")).to_have_count(0)
        assert "default-src 'self'" in urlopen(server.url).headers["Content-Security-Policy"]


def test_the_wheel_works_outside_the_checkout(browser, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = wheel.namelist()
        wheel.extractall(site := tmp_path / "site")
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"memcore"}
    data = (path for path in ROOT.glob("data/**/*.json*") if not path.is_relative_to(ROOT / "data" / "training"))
    needed = [*ROOT.glob("pages/*.py"), *data, ROOT / "docs" / "checker.md"]
    assert {f"memcore/_app/{path.relative_to(ROOT).as_posix()}" for path in needed} <= set(names)

    start = "import memcore.fronts.cli; assert 'site' in memcore.__path__[0]; memcore.fronts.cli.main()"
    command = [sys.executable, "-c", start]
    with dashboard(tmp_path / "t.duckdb", command, PYTHONPATH=str(site)) as server, browser.new_page() as page:
        page.goto(server.url)
        expect(page.locator(".current")).to_contain_text("I live in Bristol")
        # The theme's colour shows that the configuration, which also keeps the server on loopback, was found.
        expect(page.locator("[data-action=play]")).to_have_css("background-color", "rgb(71, 83, 214)")
