"""Dates in words, made absolute, and no more exact than they were said."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from memcore.language import words
from memcore.language.english import times, vocabulary
from memcore.model.text import MONTHS, format_day, format_month, plain_spaces
from memcore.model.units import Period, Rewrite

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    period: Period
    preposition: str
    """What goes before the period's label to make it an adverb: "on", "in" or nothing."""
    relative: bool


def find(text: str, today: date | None, future: bool = False) -> list[Mention]:
    """The dates in `text`, in order. With no `today`, only those that are absolute.

    `future` says which way a bare "on Friday" or "in March" points.
    """
    mentions: list[Mention] = []
    text = plain_spaces(text)
    readers = [(pattern, read, False) for pattern, read in ABSOLUTE]
    readers += [(pattern, read, True) for pattern, read in RELATIVE if today]
    for pattern, read, relative in readers:
        for found in pattern.finditer(text):
            if any(found.start() < other.end and other.start < found.end() for other in mentions):
                continue
            try:
                preposition, period = read(found, today or date.min, future)
            except (ValueError, OverflowError, KeyError):  # "31 February", "9999 years ago", "thıs week"
                continue
            mentions.append(Mention(*found.span(), period, preposition, relative))
    return sorted(mentions, key=lambda mention: mention.start)


def periods(text: str) -> list[Period]:
    """The times that a text with absolute dates names."""
    return [mention.period for mention in find(text, None)]


def without(text: str, today: date | None = None) -> str:
    """`text` with its dates cut out."""
    for mention in reversed(find(text, today)):
        text = text[: mention.start] + text[mention.end :]
    return text


def resolve(text: str, today: date | None) -> tuple[str, list[Rewrite], Period | None]:
    """`text` with its relative dates made absolute, what was replaced, and the first period that it names."""
    future = bool(times.FUTURE.search(text)) or not words.has_past_tense(text)
    mentions = [m for m in find(text, today, future) if not _recurs(m, text)]
    rewrites = []
    for mention in reversed([mention for mention in mentions if mention.relative]):
        head, said, tail = text[: mention.start], text[mention.start : mention.end], text[mention.end :]
        bare = (
            times.TAKES_A_BARE_DATE.search(head)
            or tail.startswith(("'s", "’s"))
            or (not head and times.IS_THE_SUBJECT.match(tail))
        )
        label = mention.period.label if bare else f"{mention.preposition} {mention.period.label}".strip()
        text = head + label + tail
        rewrites.append(Rewrite(kind="date", before=said, after=mention.period.label))
    return text, rewrites[::-1], mentions[0].period if mentions else None


def yearly(text: str) -> str | None:
    """A day that `resolve` left without a year, such as a birthday's."""
    days = (found[0] for pattern in times.DAYS_WITHOUT_YEAR if (found := pattern.search(without(text))))
    return next((day.removeprefix("on ") for day in days), None)


def _recurs(mention: Mention, text: str) -> bool:
    said = text[mention.start : mention.end]
    return (
        mention.relative
        and any(month in said for month in MONTHS)
        and bool(times.RECURRING.search(text[: mention.start]))
    )


Reading = tuple[str, Period]
Reader = Callable[[re.Match[str], date, bool], Reading]


def _day(day: date) -> Reading:
    return "on", Period(start=day, end=day, label=format_day(day))


def _month(day: date) -> Reading:
    last = calendar.monthrange(day.year, day.month)[1]
    return "in", Period(start=day.replace(day=1), end=day.replace(day=last), label=format_month(day))


def _year(year: int) -> Reading:
    return "in", Period(start=date(year, 1, 1), end=date(year, 12, 31), label=str(year))


def _tied(name: str, today: date, start: date, days: int, preposition: str = "") -> Reading:
    """A period that is named by the day of speaking: "the week before 9 June 2023"."""
    return preposition, Period(start=start, end=start + (days - 1) * DAY, label=f"{name} {format_day(today)}")


def _month_number(name: str) -> int:
    return int(name) if name.isdigit() else [month[:3] for month in MONTHS].index(name[:3].capitalize()) + 1


def _full_date(found: re.Match[str], today: date, future: bool) -> Reading:
    return _day(date(int(found["year"]), _month_number(found["month"]), int(found["day"])))


def _tied_to_a_date(found: re.Match[str], today: date, future: bool) -> Reading:
    """Parses a label that `_tied` writes, by turning it into a relative date and resolving that on the label's day."""
    span, side = found["span"], found["side"].lower()
    if found["count"]:
        said = f"{span} {'ago' if side == 'before' else 'from now'}"
    else:
        said = f"{times.SIDES[side]} {span.split()[-1]}"
    mentions = find(said, _full_date(found, today, future)[1].start, future=side == "after")
    if not mentions:
        raise ValueError(said)
    return mentions[0].preposition, mentions[0].period.model_copy(update={"label": found[0]})


def _month_and_year(found: re.Match[str], today: date, future: bool) -> Reading:
    return _month(date(int(found["year"]), _month_number(found["month"]), 1))


def _part_of_month(found: re.Match[str], today: date, future: bool) -> Reading:
    month = _month_and_year(found, today, future)[1]
    first, last = times.PARTS_OF_A_MONTH[found["part"].lower()]
    return "in", Period(
        start=month.start.replace(day=first), end=min(month.end, month.start + (last - 1) * DAY), label=found[0]
    )


def _day_without_year(found: re.Match[str], today: date, future: bool) -> Reading:
    """The nearest such day in the future or in the past, according to the tense."""
    day = date(today.year, _month_number(found["month"]), int(found["day"]))
    return _day(day + relativedelta(years=(future and day < today) - (not future and day > today)))


def _bare_year(found: re.Match[str], today: date, future: bool) -> Reading:
    return _year(int(found["year"]))


def _named_day(found: re.Match[str], today: date, future: bool) -> Reading:
    return _day(today + times.NAMED_DAYS[found[0].lower().removeprefix("the ")] * DAY)


def _counted(found: re.Match[str], today: date, future: bool) -> Reading:
    said, unit = found["count"].lower(), found["unit"].lower()
    sign, side = (-1, "before") if found.groupdict().get("ago") else (1, "after")
    count = int(said) if said.isdigit() else vocabulary.NUMBERS.get(said) or times.SINGLE.get(said)
    days = times.DAYS_IN[unit]
    if count is None:  # "a few weeks"
        start = today + sign * 3 * days * DAY - 2 * days * DAY
        return _tied(f"{said} {unit}s {side}", today, start, 4 * days)
    if unit == "day":
        return _day(today + sign * count * DAY)
    if unit == "month":
        return _month(today + relativedelta(months=sign * count))
    if unit == "year":
        return _year(today.year + sign * count)
    return _tied(f"{said} {unit}{'s' * (count > 1)} {side}", today, today + (sign * count * days - 3) * DAY, days)


def _adjacent(found: re.Match[str], today: date, future: bool) -> Reading:
    shift, unit = times.SHIFTS[found["which"].lower()], found["unit"].lower()
    side = {-1: "before", 0: "of", 1: "after"}[shift]
    monday = today - today.weekday() * DAY
    if unit == "year":
        return _year(today.year + shift)
    if unit == "month":
        return _month(today + relativedelta(months=shift))
    if unit == "week":
        return _tied(f"the week {side}", today, monday + 7 * shift * DAY, 7)
    if unit == "weekend":
        return _tied(f"the weekend {side}", today, monday + (7 * shift + 5) * DAY, 2)
    # A season's months depend on the hemisphere, so only its side of today is known.
    return _tied(
        f"the {unit} {side}",
        today,
        today + {-1: -365, 0: -120, 1: 0}[shift] * DAY,
        365 if shift else 240,
        "in",
    )


def _weekday(found: re.Match[str], today: date, future: bool) -> Reading:
    weekday = [name[:3] for name in vocabulary.WEEKDAYS].index(found["weekday"][:3].lower())
    name = vocabulary.WEEKDAYS[weekday].capitalize()
    if (times.SHIFTS.get(found["which"].lower()) or (1 if future else -1)) > 0:
        return _tied(f"the {name} after", today, today + ((weekday - today.weekday() - 1) % 7 + 1) * DAY, 1, "on")
    return _tied(f"the {name} before", today, today - ((today.weekday() - weekday - 1) % 7 + 1) * DAY, 1, "on")


def _month_without_year(found: re.Match[str], today: date, future: bool) -> Reading:
    parts = found.groupdict()
    month, shift = _month_number(parts["month"]), times.SHIFTS.get((parts.get("which") or "").lower())
    if shift == 0 or (shift is None and month == today.month):
        year = today.year
    elif (shift or (1 if future else -1)) > 0:
        year = today.year + (month <= today.month)
    else:
        year = today.year - (month >= today.month)
    return _month(date(year, month, 1))


ABSOLUTE: list[tuple[re.Pattern[str], Reader]] = [
    *((pattern, _tied_to_a_date) for pattern in times.TIED_DATES),
    *((pattern, _full_date) for pattern in times.FULL_DATES),
    (times.PART_OF_MONTH, _part_of_month),
    (times.MONTH_AND_YEAR, _month_and_year),
    (times.YEAR, _bare_year),
]
RELATIVE: list[tuple[re.Pattern[str], Reader]] = [
    (times.NAMED_DAY, _named_day),
    (times.AGO, _counted),
    (times.FROM_NOW, _counted),
    (times.ADJACENT, _adjacent),
    (times.WEEKDAY, _weekday),
    *((pattern, _day_without_year) for pattern in times.DAYS_WITHOUT_YEAR),
    (times.MONTH_WITHOUT_YEAR, _month_without_year),
]
