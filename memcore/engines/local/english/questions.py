"""Patterns for what a question is after."""

import re

_FLAGS = re.IGNORECASE | re.VERBOSE

ASKS_DATE = re.compile(
    r"^\W* when \b | \b (?: what | which ) \s+ (?: year | month | date | day ) \b (?!\s+of\ the\ week)",
    _FLAGS,
)
ASKS_LIST = re.compile(
    r"""
      \b (?: list | all\ the | all\ of | how\ many | what\ are | who\ are | both | in\ common ) \b
    | \b (?: what | which ) \s+ (?: (?!(?:is|was|does|has|did)\b) [\w-]+ \s+ ){0,3}?
      (?!(?:is|was|does|has)\b) (?: \w+[^\Ws]s | people ) \s+ (?: do | does | did | has | have | are | were ) \b
    | ^\W* (?: what | where | who ) \s+ (?: has | have ) \b
    """,
    _FLAGS,
)
ASKS_CHAIN = re.compile(
    r"""
      ['’]s \s+ \w+ ['’]s \b
    | \b the \s+ \w+ \s+ (?: that | which | where | who | whose ) \b
    | ['’]s \s+ (?: employer | company | workplace | school | hometown ) \b
    """,
    _FLAGS,
)
ASKS_TO_JUDGE = re.compile(
    r"""
      ^\W* (?: is | are | was | were | do | does | did | has | have | will | can ) \b
    | \b (?: would | might | likely | how\ many ) \b
    """,
    _FLAGS,
)
"""A yes or no, a guess or a count: an answer whose words need not be in any unit."""
ABOUT_THE_PAST = re.compile(
    r"\b (?: did | was | were | had | has | have | before | previous\w* | former\w* | used\ to | ever | \w+ed ) \b",
    _FLAGS,
)
ABOUT_NOW = re.compile(r"\b (?: now | currently | current | these\ days | still ) \b", _FLAGS)

FRAMING = frozenset(
    ["kind", "type", "sort", "list", "mention", "describe", "say", "accord", "recently", "specific", "likely"]
)
"""Lemmas that shape a question and would not be in its answer."""

READER_PROMPT = "{context}\n\nAnswer the question: {question}"
READER_REFUSALS = frozenset({"", "unanswerable", "unknown", "not enough information", "none"})
