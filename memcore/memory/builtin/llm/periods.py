"""The days that a model gives, as a period."""

from datetime import date, timedelta

from memcore.model.text import format_day, format_month
from memcore.model.units import Period


def between(first: date | None, last: date | None) -> Period | None:
    if not (days := sorted(filter(None, (first, last)))):
        return None
    start, end = days[0], days[-1]
    is_whole = start.day == 1 and start.year == end.year and (end == date.max or (end + timedelta(1)).day == 1)
    if is_whole and (start.month, end.month) == (1, 12):
        label = str(start.year)
    elif is_whole and start.month == end.month:
        label = format_month(start)
    else:
        label = " to ".join(dict.fromkeys(map(format_day, (start, end))))
    return Period(start=start, end=end, label=label)
