"""Finding a model's files: in a folder, in the hub's cache, or by downloading them."""

import io
import logging
import os
from pathlib import Path
from typing import Any

from tqdm import tqdm

from memcore.model.errors import ModelError

log = logging.getLogger(__name__)

# Weights only as safetensors, which cannot run code when loaded, and only in that one format.
WANTED = ["*.json", "*.txt", "*.model", "*.safetensors"]
UNWANTED = ["onnx/*", "openvino/*"]
MEGABYTE = 10**6
REPORT_EVERY_SECONDS = 2


def locate(name: str) -> str:
    """The folder that holds the model called `name`."""
    from huggingface_hub import snapshot_download

    for folder in _folders(name):
        if (folder / "config.json").is_file():
            return str(folder)
    try:
        cached = Path(snapshot_download(name, allow_patterns=WANTED, ignore_patterns=UNWANTED, local_files_only=True))
        if any(cached.glob("*.safetensors")):
            return str(cached)
    except (OSError, ValueError):
        pass
    log.info("Downloading the model %s. This happens once.", name)
    try:
        return str(snapshot_download(name, allow_patterns=WANTED, ignore_patterns=UNWANTED, tqdm_class=_progress(name)))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise ModelError(
            f'The model "{name}" is not on this machine and could not be downloaded ({type(error).__name__}). '
            "Check the name and your connection to huggingface.co. To work offline, run "
            f'"hf download {name} --local-dir models/{Path(name).name}" on another machine, '
            "copy the models folder here, and set MEMLENS_MODELS to it."
        ) from None


def _progress(name: str) -> Any:
    """A progress bar that logs instead of drawing, so that the dashboard can show it too."""

    class Progress(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **options: Any) -> None:
            self._counts_bytes = options.get("bar_format") and "Downloading" not in options.get("desc", "")
            options.update(disable=False, mininterval=REPORT_EVERY_SECONDS, file=io.StringIO())
            super().__init__(*args, **options)

        def display(self, *args: Any, **options: Any) -> None:
            if self._counts_bytes and self.total and MEGABYTE <= self.n < self.total:
                log.info("Downloading the model %s: %d of %d MB.", name, self.n / MEGABYTE, self.total / MEGABYTE)

    return Progress


def _folders(name: str) -> list[Path]:
    shelf = os.environ.get("MEMLENS_MODELS")
    return [Path(name).expanduser(), *((Path(shelf, name), Path(shelf, Path(name).name)) if shelf else ())]
