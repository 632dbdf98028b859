"""Patterns for what a question asks for."""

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
DESCRIBED = re.compile(r"\b the \s+ \w+ \s+ (?: that | which | where | whom? | whose ) \b", _FLAGS)
"""Someone or something that a question describes, and does not name."""
ASKS_CHAIN = re.compile(
    rf"""
      ['’]s \s+ \w+ ['’]s \b
    | {DESCRIBED.pattern}
    | ['’]s \s+ (?: employer | company | workplace | school | hometown ) \b
    """,
    _FLAGS,
)
ASKS_FOR_A_GUESS = re.compile(r"\b(?:would|wouldn['’]t|might|likely)\b", re.IGNORECASE)
ASKS_TO_JUDGE = re.compile(
    r"""
      ^\W* (?: am | is | are | was | were | do | does | did | has | have | will | can ) \b
    | \b (?: would | might | likely | how\ many ) \b
    """,
    _FLAGS,
)
"""A yes or no, a guess or a count: an answer whose words need not be in any unit."""
ASKS_COUNT = re.compile(r"\W* how \s+ many \s+ (?! times \b ) (?P<things> \w+ )", _FLAGS)
ASKS_ROUGHLY = re.compile(
    r"""\b (?: over | under | above | below | about | around | nearly | almost | than | least | most | within | between
    | before | after | up\ to ) \W+ \d""",
    _FLAGS,
)
ASKS_TO_GUESS = re.compile(r"\b (?: would | might | likely | could ) \b", _FLAGS)
"""It asks for an inference, so no unit need match it closely."""
ASKS_PROPERTY = re.compile(
    r"""\W* what \s+ (?: is | was ) \s+ [\w\s]+? ['’]s \s+ (?P<property> [\w-]+ (?: \s+ [\w-]+ ){0,2}? )
        \s* (?: \? | $ | \s (?: as | on | in | at | by | after | before | during ) \b )""",
    _FLAGS,
)
ASKS_NAME = re.compile(
    r"^\W* what \s+ (?: is | was ) \s+ (?: the \s+ (?: name | title ) \s+ of | .{1,40} ['’]s \s+ name ) \b", _FLAGS
)
ASKS_WHO = re.compile(r"^\W* who \b | \b (?: names? | called ) \b", _FLAGS)
ASKS_OWN_NAME = re.compile(r"^\W* what \s+ is \s+ [\w\s]+ ['’]s \s+ (?: full \s+ )? name \b", _FLAGS)
ASKS_FIGURE = re.compile(
    r"""^\W* (?: how \s+ (?: old | tall | heavy )
          | (?: what | how \s+ much ) \s+ did \s+ [\w\s]+? \s (?: pay | cost )
          | what \s+ (?: is | was ) \s+ [\w\s]+ ['’]s \s+ (?: \w+ \s+ )?
            (?: age | weight | height | salary | income | number ) ) \b""",
    _FLAGS,
)
NAMING = frozenset({"name", "call", "titl"})
"""The stems of words that ask for a name."""
QUALIFIERS = frozenset({"current", "exact", "latest", "main", "new", "primary", "recent", "specific"})
GENERAL_NOUNS = frozenset({"call", "date", "kind", "level", "name", "status", "title", "type"})
"""In "birth date" or "job title", the other word says what is meant."""
OPEN_PROPERTIES = frozenset(
    {"attitude", "feeling", "focus", "goal", "opinion", "plan", "preference", "reaction", "state", "view"}
)
"""People describe these properties without using the word itself, so a unit need not contain it."""
SAID_AS = {
    "birth": "born birthday",
    "favorite": "fav fave favourite love best",
    "favourite": "fav fave favorite love best",
    "job": "work role position promoted",
    "marital": "married single divorced engaged widowed husband wife",
    "relationship": "married single divorced engaged partner husband wife boyfriend girlfriend breakup",
}
"""For a word in a question, the words that people use instead when they speak of themselves."""
FOR_A_LIVING = re.compile(r"\bfor\ a\ living\b", _FLAGS)
"""This phrase is about work, but a search for "living" would find where people live."""
ABOUT_THE_PAST = re.compile(
    r"\b (?: did | was | were | had | has | have | before | previous\w* | former\w* | used\ to | ever | \w+ed ) \b",
    _FLAGS,
)
IN_THE_PRESENT = re.compile(
    r"""(?! .* \b (?: did | was | were | before | previous | former | used\ to | ever ) )
        .*? \b (?: does | do ) \s .* \b have \b""",
    _FLAGS,
)
"""In "What car does Ana have?", "have" is no sign of the past."""
ASKS_WHEN_AS_A_RULE = re.compile(r"\W* when \s+ (?: does | do ) \b", _FLAGS)
ASKS_WHO_DOES = re.compile(
    r"\W* who \s+ (?P<deed> (?! is | was | are | were | do | did | does | has | have ) \w+ \s .+? ) \W* $", _FLAGS
)
ROLE_AND_NAME = re.compile(r"['’]s (?P<role>[a-z]+) (?:is called )?(?P<name>[A-Z]\w+)")
LEFT_BY_A_DATE = re.compile(r"(?: ,? \s+ (?: as\ of | on | in | during ) )? \s* (?= [?,] | $ )", _FLAGS)
"""What is left of "in May 2023" at the end of a question, once the date has been taken out."""
ABOUT_TIME = re.compile(
    r"\b (?: when | how\ long | days? | weeks? | months? | years? | first | last | ago ) \b", _FLAGS
)
ABOUT_NOW = re.compile(r"\b (?: now | currently | current | these\ days | at\ present | still ) \b", _FLAGS)

FRAMING = frozenset(
    ["kind", "type", "sort", "list", "mention", "describe", "say", "accord", "recently", "specific", "likely"]
)
"""Lemmas that shape a question and would not be in its answer."""

READER_PROMPT = "{context}\n\nAnswer the question: {question}"
OLD_VALUE = re.compile(r" from (?:\S+ ){0,2}?\S+(?= to )")
BEFORE_A_PLACE = re.compile(r"^(?:in|at|to) (?=[A-Z])")
READER_REFUSALS = frozenset({"", "unanswerable", "unknown", "not enough information", "none"})

ABOUT_THE_ASKER = re.compile(
    r"\b(?:(?P<verb>do|am|have) )?(?:(?P<own>my|the user['’]s)|I|(?<!tell )(?<!remind )me|myself|the user)\b(?!['’])",
    re.IGNORECASE,
)
