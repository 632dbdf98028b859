"""How a typed line may open: with a time, a logger's fields, and words before a colon that may name a speaker."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memcore.model.text import MONTHS, plain_spaces

MONTH = rf"(?i:(?:{'|'.join(month[:3] for month in MONTHS)})[a-z]{{0,6}}\.?)"
DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = (
    r"(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    rf"(?:\d{{1,4}}[./-]\d\d?[./-]\d{{1,4}}|{DAY}[ -]{MONTH},?[ -]\d{{4}}|{MONTH} {DAY},? \d{{4}})"
)
CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?(?i:[ap]m\b|[ap]\.m\.))?"
ZONE = r"(?:Z| UTC| GMT)?(?: ?[+-]\d\d:?\d\d)?"
YEARLESS = rf"{MONTH} {{1,2}}{DAY},? {CLOCK}"
MOMENT = rf"(?:{DATE}(?:(?:T|,? (?:at )?){CLOCK}{ZONE})?|{YEARLESS}|{CLOCK})"
GAP = r"(?: *[-–—|:] +| *\| *| +)"
LEVEL = r"(?:(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL|FATAL)\b|\[(?i:trace|debug|info|warn(?:ing)?|error) *\])"
LOGGER = r"[a-z_][\w.]{0,60}"
LOG_FIELDS = (
    rf"(?:{LOGGER}{GAP})?{LEVEL}(?:{GAP}|:)"
    rf"(?:\[{LOGGER}\] +|{LOGGER} [-|] |{LOGGER}: ?(?=[A-Z]\w*: )|{LOGGER} (?=[A-Z]\w*: ))?"
)
STAMP = re.compile(
    rf"(?:[\[(](?P<enclosed>{MOMENT}|\d[^\[\]()]{{3,40}})[\])]{GAP}?|(?P<bare>{MOMENT}){GAP})(?P<fields>{LOG_FIELDS})?"
)
NAME = r"[\w@+][^:：\[\]()<>*|\"“”!?;=/]{0,59}?"
ASIDE = r" ?\([^():]{1,40}\)"
TIME_AFTER = rf"(?: ?[\[(]| [-–—] )(?P<at>{MOMENT})[\])]?"
PREFIXES = [
    re.compile(
        rf"(?P<markup>#{{1,6}} |\*\*|__)?(?P<name>{NAME}(?:{ASIDE})??)(?:\*\*|__)?(?:{TIME_AFTER})?"
        r"(?:\*\*)? ?(?::(?:\*\*|__)?(?: +|$)|：)"
    ),
    re.compile(rf"(?P<markup>\[)(?P<name>{NAME})\]:(?: +|$)"),
]
# With no time before them, these would as often be HTML or a footnote.
LOG_PREFIX = re.compile(rf"(?P<markup>[<\[])[@+]?(?P<name>{NAME})[>\]] +")
COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
MOST_WORDS = 6
LONGEST_OPENING = 300


@dataclass(frozen=True)
class Prefix:
    line: int
    """Counted from 0."""
    name: str
    words: str
    """The rest of the line."""
    at: str = ""
    markup: str = ""
    is_indented: bool = False


def lines_of(text: str) -> list[str]:
    """Without a terminal's colours. `splitlines` would also cut at characters where no editor ends a line."""
    return re.split(r"\r\n|\r|\n", COLOUR.sub("", text))


def read(line: str, number: int) -> Prefix | None:
    opening = plain_spaces(line[:LONGEST_OPENING])
    start = len(opening) - len(opening.lstrip())
    stamp = STAMP.match(opening, start)
    patterns = [*PREFIXES, LOG_PREFIX] if stamp else PREFIXES
    found = next(filter(None, (each.match(opening, stamp.end() if stamp else start) for each in patterns)), None)
    if not found or len(parts := found["name"].split()) > MOST_WORDS:
        return None
    name = " ".join(parts).removesuffix(" said")  # as copied from a chatbot's page: "You said:"
    if not any(map(str.isalpha, name)) and not name.startswith("+"):  # a number is a name only if it is a phone's
        return None
    at = stamp["enclosed"] or stamp["bare"] if stamp else found.groupdict().get("at")
    return Prefix(
        number, "User" if name == "You" else name, line[found.end() :], at or "", found["markup"] or "", start > 0
    )


def is_log_entry(line: str) -> bool:
    """Whether it opens with a time of day, as even those lines of a log do that nobody said."""
    stamp = STAMP.match(plain_spaces(line[:LONGEST_OPENING]))
    return bool(stamp and re.search(CLOCK, stamp[0]))


def outside_code(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The lines that begin outside Markdown's fences, by number. If one fence is left open, none is trusted."""
    are_paired = sum(line.count("```") for line in lines) % 2 == 0
    fences = 0
    for number, line in enumerate(lines):
        if fences % 2 == 0 or not are_paired:
            yield number, line
        fences += line.count("```")
