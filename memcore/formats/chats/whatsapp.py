"""WhatsApp's "Export chat", from an iPhone or from Android, in any locale."""

import re
import unicodedata
from dataclasses import dataclass

from memcore.formats.builder import ALSO_HUMAN_NAMES, Builder, day_of, role_of
from memcore.formats.chats import prefixes, speakers
from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.sources import Source
from memcore.model.conversation import Transcript

MORNING = (
    r"a\.? ?m\.?|vorm\.|vormittags|morgens|nachts|da manhã|da madrugada|fm|ÖÖ|SA|ص|π\.μ\.|"
    r"上午|早上|凌晨|清晨|午前|오전"
)
AFTERNOON = (
    r"p\.? ?m\.?|nachm\.|(?:nach)?mittags|abends|da tarde|da noite|em|ÖS|CH|م|μ\.μ\.|"
    r"中午|下午|傍晚|晚上|午後|오후"
)
AM_OR_PM = rf"(?i:{MORNING}|{AFTERNOON})"
DATE = r"(?P<date>\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4})\.?(?: г\.)?"
CLOCK = r"(?P<hour>\d{1,2})(?:[:.]| h )(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
TIME = rf"(?P<before>{AM_OR_PM})? ?{CLOCK} ?(?P<after>{AM_OR_PM})?"
DATE_TIME_SEPARATOR = r"[,،]? (?:(?:à|às|um|kl\.|klo|a las) )?"
STAMPS = [
    re.compile(rf"\[{DATE}{DATE_TIME_SEPARATOR}{TIME}\] "),
    re.compile(rf"{DATE}{DATE_TIME_SEPARATOR}{TIME}(?: [-–]|:) "),
    re.compile(rf"\[{TIME}, {DATE}\] "),  # as copied from the desktop
]
LIKE_A_STAMP = re.compile(rf"\[?{DATE}\D{{1,8}}\d\d?[:.]\d\d[^\]:–-]{{0,20}}(?:\]| [-–]) [^:]{{1,80}}: ")
INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
SPEAKER = re.compile(r'([^:"“”]{1,80}):\s?')
NOTICE_MARK = "\u200e"
"""An iPhone puts this before text that the person did not type. Android uses angle brackets, or no speaker."""
PLACEHOLDER = re.compile(
    r"<[^<>]{1,60}>|null|[^.]{1,100}\.(?:jpe?g|png|webp|mp[34]|opus|m4a|pdf|vcf|docx?|xlsx?|txt) \([^()]{1,30}\)"
)
EDITED = re.compile(rf"\s*{NOTICE_MARK}<[^<>]{{1,60}}>$| <This message was edited>$")
LOGGED = re.compile(rf"{prefixes.LOG_FIELDS}|{prefixes.LOG_PREFIX.pattern}\S")
"""Matches what follows the time in a program's log, whose times may look like WhatsApp's."""
LINES_BEFORE_CHAT = 10
BUDDHIST_ERA = 543


@dataclass
class _Entry:
    stamp: re.Match[str]
    node: Node
    lines: list[str]


def recognises(source: Source) -> bool:
    stamps = list(filter(None, map(_stamp, prefixes.lines_of(source.opening)[:LINES_BEFORE_CHAT])))
    return bool(stamps) and not any(LOGGED.match(stamp.string, stamp.end()) for stamp in stamps)


def read(source: Source, context: Context) -> list[Transcript]:
    whole = Node(None, source.name, context=context)
    builder, entries = Builder(whole, "WhatsApp"), list[_Entry]()
    for number, line in enumerate(prefixes.lines_of(source.text()), 1):
        node = Node(None, f"{source.name}, line {number}", context=context)
        if stamp := _stamp(line):
            entries.append(_Entry(stamp, node, [_after(line, stamp.end())]))
        elif LIKE_A_STAMP.match(INVISIBLE.sub("", line[:100])):
            raise node.error("this looks like a message, but its time is written in a way that MemLens does not know")
        elif entries:
            entries[-1].lines.append(line)
            node.skip(speakers.KEPT_AS_TEXT, bool(prefixes.read(line, number)))
        elif line.strip():
            node.skip("Lines before the first message")
    for entry in entries:
        _add(entry, builder)
    return [builder.build(source.stem if source.stem != "_chat" else "WhatsApp chat")]


def _add(entry: _Entry, builder: Builder) -> None:
    at = entry.node.holding(_moment(entry.stamp)).moment()
    speaker = SPEAKER.match(entry.lines[0])
    first = entry.lines[0][speaker.end() :] if speaker else ""
    is_typed = not first.startswith(NOTICE_MARK) and not PLACEHOLDER.fullmatch(INVISIBLE.sub("", first).strip())
    if not speaker or not is_typed:
        entry.node.skip("Notices and attachments")
    text = INVISIBLE.sub("", EDITED.sub("", "\n".join([first * is_typed, *entry.lines[1:]]).strip()))
    if speaker and text.strip():
        name = INVISIBLE.sub("", speaker[1]).lstrip("~").strip()
        role = "user" if name.lower() in ALSO_HUMAN_NAMES else role_of(name)
        builder.message(entry.node, text=text.strip(), role=role, speaker=name, session=day_of(at), at=at)


def _stamp(line: str) -> re.Match[str] | None:
    opening = re.sub(r"\s", " ", INVISIBLE.sub("", line[:100]))
    return next(filter(None, (stamp.match(opening) for stamp in STAMPS)), None)


def _after(line: str, visible: int) -> str:
    """Returns the rest of the line after `visible` visible characters."""
    places = [i for i, character in enumerate(line[:100]) if not INVISIBLE.match(character)]
    return line[places[visible - 1] + 1 :]


def _moment(stamp: re.Match[str]) -> str:
    date = re.sub(r"\d", lambda digit: str(unicodedata.digit(digit[0])), stamp["date"].replace(" ", ""))
    date = re.sub(r"25\d\d", lambda year: str(int(year[0]) - BUDDHIST_ERA), date)
    hour, half = int(stamp["hour"]), stamp["before"] or stamp["after"]
    if half and hour <= 12:
        hour = hour % 12 + 12 * bool(re.fullmatch(AFTERNOON, half, re.IGNORECASE))
    date = date.replace(".", "-") if date[:4].isdigit() else date
    return f"{date} {hour:02}:{int(stamp['minute']):02}:{int(stamp['second'] or 0):02}"
