"""Parses dates and times, however they are written. The order of day and month is never guessed."""

import re
from datetime import UTC, datetime, timedelta

from dateutil import parser as dates

# As seconds this is in the year 5138, so a larger number counts milliseconds.
LARGEST_EPOCH_SECONDS = 1e11
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
EPOCH = re.compile(r"\d{9,13}(\.\d+)?")
COMPACT = re.compile(r"(?:19|20)\d{10}(?:\d\d)?")
"""Matches times like 202403150900, which would fall in 1976 if read as milliseconds since the epoch."""
SPREADSHEET_DAYS = re.compile(r"[2-6]\d{4}([.,]\d+)?")
NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
WEEKDAY = re.compile(r"\([A-Za-z]{3}\)")


class Ambiguous(ValueError):
    pass


def parse(text: str, day_first: bool | None) -> datetime:
    """Reads ISO 8601, words, digits, or a count since the Unix or the spreadsheet epoch. Raises ValueError."""
    if COMPACT.fullmatch(text):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    if EPOCH.fullmatch(text):
        seconds = float(text)
        return datetime.fromtimestamp(seconds / 1000 if seconds > LARGEST_EPOCH_SECONDS else seconds, UTC)
    if SPREADSHEET_DAYS.fullmatch(text):
        return SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = NUMERIC_DATE.sub(lambda found: _as_iso(found, day_first), WEEKDAY.sub("", text), count=1)
    # dateutil fills gaps from a default, so two different defaults reveal a gap.
    one, other = (dates.parse(text, default=default) for default in (datetime(2000, 1, 1), datetime(2004, 3, 2)))
    if one != other:
        raise ValueError("part of the date is missing")
    return one


def _as_iso(found: re.Match[str], day_first: bool | None) -> str:
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    if day_first is None:
        day_first = first > 12 or (found[2] == "." and second <= 12)  # with dots, the day comes first everywhere
        if not day_first and second <= 12 and first != second:
            raise Ambiguous
    year = year if year > 99 else datetime.strptime(found[4], "%y").year
    day, month = (first, second) if day_first else (second, first)
    return datetime(year, month, day).date().isoformat()
