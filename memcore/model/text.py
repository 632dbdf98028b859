"""How MemLens counts text and writes dates."""

import re
from datetime import date, datetime

# Not strftime's %B, which follows the locale and would make a run depend on the machine.
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
TOKEN = re.compile(rf"[^\W{IDEOGRAPHS}]+|\S")
ODD_SPACE = re.compile("[\t\u00a0\u1680\u2000-\u200b\u202f\u205f\u3000\ufeff]")


def count_tokens(text: str) -> int:
    """Counts words and punctuation marks. This needs no model, so a token budget means the same for every engine."""
    return len(TOKEN.findall(text))


def format_day(day: date) -> str:
    return f"{day.day} {format_month(day)}"


def format_moment(at: datetime) -> str:
    return f"{format_day(at)}, {at:%H:%M}"


def format_month(day: date) -> str:
    return f"{MONTHS[day.month - 1]} {day.year}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else re.sub('(?<![aeou])ys$', 'ies', noun + 's')}"


def well_formed(text: str) -> str:
    """Replaces lone surrogates (half an emoji, cut in UTF-16), which cannot be stored. Offsets do not change."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def plain_spaces(text: str) -> str:
    """Replaces each tab and each no-break, thin or wide space with an ordinary space. Offsets do not change."""
    return ODD_SPACE.sub(" ", text)


def single_spaced(text: str) -> str:
    """Collapses runs of spaces. This moves offsets, so use it only on text that no span points into."""
    return re.sub(" {2,}", " ", plain_spaces(text))


def shorten(text: str, most: int) -> str:
    """Puts the text on one line, and cuts it to `most` characters."""
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1].rstrip()}…"
