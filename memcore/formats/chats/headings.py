"""A transcript in Markdown, with a heading for each turn: "## User", or "**User**" on a line of its own."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from memcore.formats.chats import prefixes, speakers
from memcore.formats.chats.prefixes import Prefix

HEADING = re.compile(r" {0,3}(?P<markup>#{1,6}(?=\s)|\*\*(?=[^*]+\*\*\s*$))(?P<title>.{1,100})")
DECORATION = re.compile(r"^[^\w\[(]+|[\s#:：]+$")
SIDES = {"Prompt": "User", "Response": "Assistant"}
"""Some chat exporters use these headings. They count only as headings: before a colon they are too common."""


def turns(lines: Sequence[str]) -> list[Prefix]:
    """Returns the headings that name speakers, or nothing if the headings are just a document's sections."""
    found = every(lines)
    if SIDES.keys() <= {each.name for each in found} and not any(speakers.is_role(each.name) for each in found):
        found = [replace(each, name=SIDES.get(each.name, each.name)) for each in found]
    names = speakers.among(found, lines)
    spoken = [each for each in found if each.name in names]
    uses = Counter(each.name for each in spoken)
    # Section titles such as "Added" and "Fixed" recur too, but unlike names they are dictionary words.
    recurring_names = [name for name, count in uses.items() if count > 1 and not speakers.is_ordinary(name)]
    has_replies = any(count > 1 and speakers.has_assistant([name]) for name, count in uses.items())
    if not speakers.has_both_sides(names) and not ((recurring_names or has_replies) and len(spoken) > len(names) > 1):
        return []
    levels = {each.markup for each in spoken if uses[each.name] > 1 or speakers.is_role(each.name)}
    return [each for each in spoken if each.markup in levels]


def every(lines: Sequence[str]) -> list[Prefix]:
    """Returns every heading that could be a name."""
    return [heading for number, line in prefixes.outside_code(lines) if (heading := _heading(line, number))]


def markup_of(line: str) -> str | None:
    """Returns a heading's markup, such as "##", or None if the line is not a heading."""
    return found["markup"] if (found := HEADING.fullmatch(line)) else None


def _heading(line: str, number: int) -> Prefix | None:
    if not (found := HEADING.fullmatch(line)):
        return None
    prefix = prefixes.read(DECORATION.sub("", found["title"].replace("*", "")) + ":", number)
    return replace(prefix, markup=found["markup"]) if prefix and not prefix.words else None
