import logging
import shutil

import pytest

from memcore import Settings
from memcore.inference import hub, models
from memcore.model.errors import ModelError
from tests.helpers import rows, spawn, write_lines

EMBEDDER = Settings().embedder
BEES = {"messages": [{"speaker": "Hugo", "text": "I keep bees."}]}


@pytest.mark.slow
@pytest.mark.usefixtures("own_models")
def test_offline_a_model_loads_from_a_folder_or_the_error_says_what_to_do(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    arguments = ["replay", write_lines(tmp_path / "in.json", BEES), "--no-audit"]
    done = spawn(*arguments, **offline)
    assert done.returncode == 1 and "set MEMLENS_MODELS" in done.stderr and "Traceback" not in done.stderr

    shutil.copytree(hub.locate(EMBEDDER), tmp_path / "models" / "all-MiniLM-L6-v2")
    [run] = rows(spawn(*arguments, **offline, MEMLENS_MODELS=str(tmp_path / "models")))
    assert run["steps"] == 1


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / "config.json").write_text("{")
    with pytest.raises(ModelError, match="could not be loaded"):
        models.Reranker(str(tmp_path)).score("a", ["b"])


def test_a_download_reports_its_progress(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub, "REPORT_EVERY_SECONDS", 0)
    with caplog.at_level(logging.INFO, logger="memcore"):
        assert hub.locate(EMBEDDER).startswith(str(tmp_path))
    assert any(" MB." in message for message in caplog.messages)
