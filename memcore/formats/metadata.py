"""Reads a record's "metadata" as tags."""

from functools import lru_cache

from memcore.formats.document import Node
from memcore.formats.fields import flatten
from memcore.language import secrets
from memcore.model.tags import MAX_TAG_CHARACTERS, MAX_TAGS, Tags, merged
from memcore.model.text import well_formed


def tags_of(record: Node) -> Tags:
    """A nested value is named by its path, as in "app.version". What cannot be a tag is reported as skipped."""
    if not record.has("metadata") or not isinstance(record.value["metadata"], dict):
        return ()
    found: list[tuple[str, str]] = []
    for name, node in flatten(record["metadata"]).items():
        value = str(node.value).lower() if isinstance(node.value, bool) else str(node.value)
        if isinstance(node.value, list | dict) or max(len(name), len(value)) > MAX_TAG_CHARACTERS:
            node.skip("Metadata that is a list, or too long for a tag")
        elif _is_secret(name, value):
            node.skip("Metadata that looks like a secret")
        elif len(found) == MAX_TAGS:
            node.skip(f"Metadata past the first {MAX_TAGS} tags")
        elif name and value:
            found.append((name, value))
    return _shared(tuple(found))


@lru_cache(maxsize=4096)
def _is_secret(name: str, value: str) -> bool:
    return secrets.is_credential(name) or bool(secrets.find(value))


@lru_cache(maxsize=4096)
def _shared(tags: Tags) -> Tags:
    """A large log repeats a few sets of tags a million times, so equal sets are one object."""
    return merged((well_formed(name), well_formed(value)) for name, value in tags)
