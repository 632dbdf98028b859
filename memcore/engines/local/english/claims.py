"""What the audit knows of how memories and answers are worded."""

import re

_FLAGS = re.IGNORECASE | re.VERBOSE

REPORTING = """
    acknowledge ask believe consider convey describe discuss emphasize emphasise explain express feel find
    highlight include inform mention note reflect reply report see share state tell think use user view
"""
"""A memory's writer adds these, so it is no fault if the speaker never said them."""

CLAIM_BREAK = re.compile(r";\s+ | ,\s+ (?: and | but | while ) \s+ (?= [A-Z] | (?:he|she|they)\b )", re.VERBOSE)
QUOTED_TOPIC = re.compile(
    r'(?:Asked|Replying to|Having said) "[^\n"]{1,400}", |Of an? (?:photo|image|picture|video)[^\n,]{1,300}, '
)
"""It only says what a memory was said about."""
OPENING_PRONOUN = re.compile(r"(?: he | she ) \b", _FLAGS)
THE_USER = re.compile(r"\b (?: the\ )? user \b", _FLAGS)
BEFORE_A_DATE = re.compile(r",? \s* \b (?: on | in | as\ of | around | during | at ) \s+ $", _FLAGS)
WISH = re.compile(
    r"""\b (?: if | might | would\ (?:love|like) | (?-i:will) | going\ to
             | plan(?:s|ning)?\ (?:to|on) | hop(?:es?|ing)\ to
             | wants?\ to | wish(?:es)? | thinking\ (?:of|about) | considering | dream(?:s|ing)?\ of ) \b""",
    _FLAGS,
)
"""What follows one of these has not happened."""
NOT_YET = re.compile(
    r"""\b (?: if | might | (?-i: may | will ) | would | could | should | ll | going | to | plan\w* | hop\w+ | want\w*
             | wish\w* | intend\w* | aim\w* | consider\w* | think\w* | dream\w* | goal | interested | \w+ing ) \b""",
    _FLAGS,
)
"""With any of these, a memory may well be saying that something is still to come."""
CHANGED = re.compile(r"\b (?: now | instead | switched | changed | these\ days | nowadays ) \b", _FLAGS)

DOES_NOT_KNOW = re.compile(
    r"""
      ^\W* (?: unknown | unanswerable | unclear | n/?a | none | no\ idea ) \W* (?: $ | [;,.:(] )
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
"""What is said in place of the particulars."""
SEASON = re.compile(r"\b (?: spring | summer | autumn | fall | winter ) \b", _FLAGS)
