"""What the audit knows of how memories and answers are worded."""

import re

_FLAGS = re.IGNORECASE | re.VERBOSE

REPORTING = """
    acknowledge ask believe consider convey describe discuss emphasize emphasise explain express feel find
    highlight include inform mention note reflect reply report see share state tell think use user view
"""
"""A memory's writer adds these, so it is no fault if the speaker never said them."""

CLAIM_BREAK = re.compile(r";\s+ | ,\s+ (?: and | but | while ) \s+ (?= [A-Z] | (?:he|she|they)\b )", re.VERBOSE)
PART_BREAK = re.compile(
    r",? \s+ (?: and | but | while ) \s+ | ， | ,\s+ (?= (?: which | where | with | has | is | was ) \b )", re.VERBOSE
)
QUOTED_TOPIC = re.compile(
    r'(?:Asked|Replying to|Having said) "[^\n"]{1,400}", |Of an? (?:photo|image|picture|video)[^\n,]{1,300}, '
)
"""The opening that quotes a memory's topic. It is context, and not part of the claim."""
ANNOTATION = re.compile(r"[(\[] [\w\ ]{1,20} [:=] [^()\[\]]{1,40} [)\]] \.?", re.VERBOSE)
"""A system's own note after a memory, such as "[confidence: 0.8]"."""
OPENING_PRONOUN = re.compile(r"(?: he | she ) \b", _FLAGS)
THE_USER = re.compile(r"\b (?: the\ )? user \b", _FLAGS)
BEFORE_A_DATE = re.compile(r",? \s* \b (?: on | in | as\ of | around | during | at ) \s+ $", _FLAGS)

DOES_NOT_KNOW = re.compile(
    r"""
      ^\W* (?: unknown | unanswerable | unclear | n/?a | none | no\ idea ) \W* (?: $ | [;,.:(–—] | -\s )
    | \b (?: not | never | n['’]t ) \s+ (?: been\s+ | explicitly\s+ )*
      (?: provided | mentioned | specified | stated | known | recorded | disclosed | in\ memory ) \b
      (?= \W* $ | \s* [;,.] | \s+ (?: in | anywhere | by ) \b )
    | \b (?: information | data ) \s+ (?: is \s+ )? (?: not\ | un ) available \b
    | \b no \s+ (?: \w+ \s+ )? (?: information | record | mention ) \b
    | \b I \s+ (?: do\ not | don['’]t | cannot | can['’]t ) \s+ (?: know | tell | say | recall | remember | find ) \b
    | \b (?: cannot | can['’]t | unable\ to ) \s+ (?: be\s+ )? (?: determine | answer )
    | \b (?: not\ enough | insufficient ) \s+ information \b
    """,
    _FLAGS,
)
YES_OR_NO = re.compile(
    r"""^\W* (?: (?: likely | probably | presumably ) ,? \s+ )? (?P<word> yes | no | not )
        \s* (?: $ | [,;.:!–—-] | since\b | because\b )""",
    _FLAGS,
)
LIST_BREAK = re.compile(r"[,;] \s (?: and \s )? | \s and \s", _FLAGS)
VAGUE = re.compile(
    r"\b(?:several|various|variety|some\w*|few|related|kind|type|range|certain|things|general\w*)\b", _FLAGS
)
"""Vague words that stand in for specific details."""
SEASON = re.compile(r"\b (?: spring | summer | autumn | fall | winter ) \b", _FLAGS)
