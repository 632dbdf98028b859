"""Keeps the latest log message about a model's download or loading, for a page to show while it waits."""

import logging
import time


class ModelStatus(logging.Handler):
    FRESH_SECONDS = 15

    def __init__(self) -> None:
        super().__init__()
        self._latest: logging.LogRecord | None = None
        models = logging.getLogger("memcore.inference")
        models.setLevel(logging.INFO)
        models.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self._latest = record

    def latest(self) -> str:
        record = self._latest
        return record.getMessage() if record and time.time() - record.created < self.FRESH_SECONDS else ""
