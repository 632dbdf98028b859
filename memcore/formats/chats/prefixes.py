"""Parses the start of a typed line: a time, a logger's fields, and a possible speaker's name before a colon."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from memcore.formats.document import Node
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
TIME_WITHOUT_DATE = re.compile(rf"{CLOCK}|{YEARLESS}|(?=.*:)[\d:.]{{4,12}}")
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
# "<Name>" and "[Name]" count only after a time. Otherwise they are as likely to be HTML or a footnote.
LOG_PREFIX = re.compile(rf"(?P<markup>[<\[])[@+]?(?P<name>{NAME})[>\]] +")
COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
MAX_NAME_WORDS = 6
MAX_PREFIX_CHARACTERS = 300


@dataclass(frozen=True)
class Prefix:
    line: int
    """The line's number, counted from 0."""
    name: str
    words: str
    """The rest of the line."""
    at: str = ""
    markup: str = ""
    is_indented: bool = False


def lines_of(text: str) -> list[str]:
    """Splits text into lines and removes terminal colours. `splitlines` would also split at form feeds and the like."""
    return re.split(r"\r\n|\r|\n", COLOUR.sub("", text))


def read(line: str, number: int) -> Prefix | None:
    opening = plain_spaces(line[:MAX_PREFIX_CHARACTERS])
    start = len(opening) - len(opening.lstrip())
    stamp = STAMP.match(opening, start)
    patterns = [*PREFIXES, LOG_PREFIX] if stamp else PREFIXES
    found = next(filter(None, (each.match(opening, stamp.end() if stamp else start) for each in patterns)), None)
    if not found or len(parts := found["name"].split()) > MAX_NAME_WORDS:
        return None
    name = " ".join(parts).removesuffix(" said")  # as copied from a chatbot's page: "You said:"
    if not any(map(str.isalpha, name)) and not name.startswith("+"):  # only a phone number can be a name
        return None
    at = stamp["enclosed"] or stamp["bare"] if stamp else found.groupdict().get("at")
    name = "User" if name == "You" else name
    return Prefix(number, name, line[found.end() :], at or "", found["markup"] or "", is_indented=start > 0)


def dated_moment(node: Node) -> datetime | None:
    """Like `Node.moment`, but a time without a full date is reported as skipped instead of raising an error."""
    if TIME_WITHOUT_DATE.fullmatch(node.value):
        node.skip("Times of day that have no date")
        return None
    return node.moment()


def is_log_entry(line: str) -> bool:
    """Whether the line starts with a time of day, as every log entry does, even one that is not a message."""
    stamp = STAMP.match(plain_spaces(line[:MAX_PREFIX_CHARACTERS]))
    return bool(stamp and re.search(CLOCK, stamp[0]))


def outside_code(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yields the numbered lines that start outside Markdown code fences, or all lines if a fence is left open."""
    are_paired = sum(line.count("```") for line in lines) % 2 == 0
    fences = 0
    for number, line in enumerate(lines):
        if fences % 2 == 0 or not are_paired:
            yield number, line
        fences += line.count("```")
