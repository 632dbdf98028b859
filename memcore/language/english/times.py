"""The ways in which people name a time."""

import re

from memcore.language.english.vocabulary import NUMBERS
from memcore.model.text import MONTHS


def _phrase(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|{'|'.join(month[:3] for month in MONTHS)}|Sept)"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|a few|a couple of|a couple|several|few|an?|{'|'.join(NUMBERS)})"
_UNIT = r"(?P<unit>day|weekend|week|month|year)s?"
_SEASON = "spring|summer|autumn|fall|winter"
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_WHICH = r"(?P<which>this past|this coming|last|this|next)"
_NOT_AFTER_THE = r"(?<!\bthe )(?<!\bmy )(?<!\bour )(?<!\bhis )(?<!\btheir )"

NAMED_DAYS = {
    "day before yesterday": -2,
    "day after tomorrow": 2,
    **{f"yesterday{part}": -1 for part in (" morning", " afternoon", " evening", "")},
    **{f"tomorrow{part}": 1 for part in (" morning", " afternoon", " evening", " night", "")},
    "last night": -1,
    **dict.fromkeys(("earlier today", "today", "tonight", "this morning", "this afternoon", "this evening"), 0),
}
SHIFTS = {"last": -1, "this past": -1, "this": 0, "next": 1, "this coming": 1}
SINGLE = {"a": 1, "an": 1}
DAYS_IN = {"day": 1, "weekend": 7, "week": 7, "month": 30, "year": 365}

SIDES = {"before": "last", "of": "this", "after": "next"}

_FULL_DATES = [
    rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)",
    rf"{_DAY}(?:-\d\d?)? ?(?:of )?{_MONTH},? ?{_YEAR}",
    rf"{_MONTH}\.? {_DAY}(?:, ?| ){_YEAR}",
]
FULL_DATES = [_phrase(pattern) for pattern in _FULL_DATES]
_STRETCH = rf"(?P<span>{_COUNT} {_UNIT}|(?:the )?(?:week|weekend|month|{_SEASON}|{_WEEKDAY}))"
TIED_DATES = [_phrase(rf"{_STRETCH} (?P<side>{'|'.join(SIDES)}) {date}") for date in _FULL_DATES]
"""Periods given relative to a date, such as "the week before 9 June 2023"."""
PARTS_OF_A_MONTH = {
    **dict.fromkeys(("early", "beginning", "start"), (1, 10)),
    **dict.fromkeys(("mid", "middle"), (11, 20)),
    **dict.fromkeys(("late", "end"), (21, 31)),
    **{f"{which} week": (7 * i + 1, 7 * i + 7) for i, which in enumerate(("first", "second", "third", "fourth"))},
    "last week": (24, 31),
}
"""The first and last day of each part of a month."""
PART_OF_MONTH = _phrase(rf"(?:the )?(?P<part>{'|'.join(PARTS_OF_A_MONTH)})(?:end)?(?: of)?[ -]{_MONTH},? {_YEAR}")
MONTH_AND_YEAR = _phrase(rf"{_MONTH},? (?:of )?{_YEAR}")
YEAR = _phrase(rf"(?:(?<=\bin )|(?<=\bsince )|(?<=\bof )|(?<=\bduring )|(?<=\baround )){_YEAR}")

NAMED_DAY = _phrase(
    rf"(?:the (?=day))?{_NOT_AFTER_THE}(?:{'|'.join(NAMED_DAYS)})|the day (?:before yesterday|after tomorrow)"
)
AGO = _phrase(rf"(?:about |around )?{_COUNT} {_UNIT} (?P<ago>ago|back)")
FROM_NOW = _phrase(rf"{_COUNT} {_UNIT} from now")
ADJACENT = _phrase(rf"{_NOT_AFTER_THE}(?:earlier |later )?{_WHICH} (?P<unit>weekend|week|month|year|{_SEASON})")
WEEKDAY = _phrase(
    rf"{_NOT_AFTER_THE}(?P<which>this past|this coming|last|this|next|on) "
    rf"(?P<weekday>{_WEEKDAY}|tues?|thurs?|fri)(?! (?:morning|afternoon|evening|night)s)"
)
DAYS_WITHOUT_YEAR = [
    _phrase(rf"(?:on )?(?:the )?{_DAY} (?:of )?(?-i:(?P<month>{'|'.join(MONTHS)}))"),
    _phrase(rf"(?:on )?(?-i:(?P<month>{'|'.join(MONTHS)})) (?:the )?{_DAY}"),
]
MONTH_WITHOUT_YEAR = _phrase(rf"(?P<which>last|this|next|in) (?-i:(?P<month>{'|'.join(MONTHS)}))(?!,? \d)")

FUTURE = _phrase(
    r"(?-i:will)|going to|plans?|planning|upcoming|wants? to|hopes? to|(?:is|are) \w+ing|starts|leaves|begins"
)
TAKES_A_BARE_DATE = re.compile(
    r"\b(?:since|until|till|from|to|for|by|of|before|after|in|on|during|than)\s+$", re.IGNORECASE
)
_YEARLY = "(?:birthday|anniversary)"
RECURRING = re.compile(
    rf"\b(?:{_YEARLY} (?:is|falls)|(?:has|have|celebrates?) \S+ {_YEARLY}|every (?:year|week)) *$", re.IGNORECASE
)
"""Before a date, this says that it comes round again, and so belongs to no one year."""
IS_THE_SUBJECT = re.compile(r" (?:is|was|has|will)\b")
"""After a date that opens a clause: "Yesterday was wild"."""
