"""Tags, such as a release or a prompt's version. They come with a message or an event, and stay with its memories."""

import json
from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import BeforeValidator, Field

from memcore.model.errors import InputError
from memcore.model.record import CompactRecord

Tags = tuple[tuple[str, str], ...]
"""Names and values, sorted by name. They are not a dictionary, so that a record with tags can be hashed."""
StoredTags = Annotated[Tags, BeforeValidator(lambda tags: tuple(tags.items()) if isinstance(tags, dict) else tags)]
"""Tags that can also be parsed from the JSON object in which they are stored."""
MAX_TAGS, MAX_TAG_CHARACTERS = 50, 200


class Tagged(CompactRecord):
    tags: Tags = Field(default=(), exclude=True)
    """Left out of a dump, because ids are digests of dumps, and the same words are the same under any tag."""


def merged(*layers: Iterable[tuple[str, str]]) -> Tags:
    """A later layer's value replaces an earlier one's."""
    return tuple(sorted(dict(pair for layer in layers for pair in layer).items()))


def checked(given: Mapping[str, str]) -> Tags:
    """The tags that a user typed."""
    if len(given) > MAX_TAGS or not all(0 < len(text) <= MAX_TAG_CHARACTERS for tag in given.items() for text in tag):
        raise InputError(
            f"Give at most {MAX_TAGS} tags, with names and values of 1 to {MAX_TAG_CHARACTERS} characters."
        )
    return merged(given.items())


def to_json(tags: Tags) -> str | None:
    return json.dumps(dict(tags), ensure_ascii=False) if tags else None


def from_json(stored: str | None) -> Tags:
    return tuple(json.loads(stored).items()) if stored else ()
