"""The latest word from the engine about a download or a load, for a page to show while it waits."""

import logging
import time


class ModelNews(logging.Handler):
    FRESH_SECONDS = 15

    def __init__(self) -> None:
        super().__init__()
        self._latest: logging.LogRecord | None = None
        engines = logging.getLogger("memcore.inference")
        engines.setLevel(logging.INFO)
        engines.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self._latest = record

    def latest(self) -> str:
        record = self._latest
        return record.getMessage() if record and time.time() - record.created < self.FRESH_SECONDS else ""
