"""The ways in which people name a time."""

import re

from memcore.engines.local.english.vocabulary import NUMBERS
from memcore.model.text import MONTHS


def _phrase(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|{'|'.join(month[:3] for month in MONTHS)}|Sept)"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|a few|a couple of|a couple|several|few|an?|{'|'.join(NUMBERS)})"
_UNIT = r"(?P<unit>day|weekend|week|month|year)s?"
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

FULL_DATES = [
    _phrase(rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)"),
    _phrase(rf"{_DAY} (?:of )?{_MONTH},? ?{_YEAR}"),
    _phrase(rf"{_MONTH}\.? {_DAY}, ?{_YEAR}"),
    _phrase(rf"{_MONTH}\.? {_DAY} {_YEAR}"),
]
MONTH_AND_YEAR = _phrase(rf"{_MONTH},? (?:of )?{_YEAR}")
YEAR = _phrase(rf"(?:(?<=\bin )|(?<=\bsince )|(?<=\bof )|(?<=\bduring )|(?<=\baround )){_YEAR}")

NAMED_DAY = _phrase(
    rf"(?:the (?=day))?{_NOT_AFTER_THE}(?:{'|'.join(NAMED_DAYS)})|the day (?:before yesterday|after tomorrow)"
)
AGO = _phrase(rf"(?:about |around )?{_COUNT} {_UNIT} (?P<ago>ago|back)")
FROM_NOW = _phrase(rf"{_COUNT} {_UNIT} from now")
ADJACENT = _phrase(
    rf"{_NOT_AFTER_THE}(?:earlier |later )?{_WHICH} (?P<unit>weekend|week|month|year|spring|summer|autumn|fall|winter)"
)
WEEKDAY = _phrase(
    rf"{_NOT_AFTER_THE}(?P<which>this past|this coming|last|this|next|on) "
    r"(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day|tues?|thurs?|fri)(?! (?:morning|afternoon|evening|night)s)"
)
MONTH_WITHOUT_YEAR = _phrase(rf"(?P<which>last|this|next|in) (?-i:(?P<month>{'|'.join(MONTHS)}))(?!,? \d)")

FUTURE = _phrase(r"will|going to|plans?|planning|upcoming|wants? to|hopes? to|(?:is|are) \w+ing|starts|leaves|begins")
TAKES_A_BARE_DATE = re.compile(
    r"\b(?:since|until|till|from|for|by|of|before|after|in|on|during|than)\s+$", re.IGNORECASE
)
