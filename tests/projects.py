"""Small logs for the tests of projects."""

import uuid

from tests.helpers import write_lines


def said(user, text, role="user"):
    return {"type": "message", "user": user, "role": role, "text": text}


def stored(user, id, text):
    return {"type": "add", "user": user, "id": id, "text": text}


def log(folder, records):
    """Writes a new JSONL file, and returns its path."""
    return write_lines(folder / f"{uuid.uuid4().hex}.jsonl", *records)
