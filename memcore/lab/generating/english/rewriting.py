"""The prompt for rewriting a dialogue, and the words that a rewrite may not add."""

import re

PROMPT = """\
Write a natural chat between a user and an assistant, from the draft in "turns". "summary" is what the user tells.

- Write each turn again in your own words, at about the same length, with the same meaning.
- Copy each phrase in a turn's "keep" exactly, and in that order.
- Add no fact, name, number, date, denial or doubt, and move nothing from one turn to another.
- The assistant sometimes misremembers. That is intended: do not correct it, and do not let the user agree.

Reply {"turns": [{"id": ..., "text": ...}]}, with an entry for every turn.
"""

STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
NAME_OR_NUMBER = re.compile(r"(?<=[\w,;] )(?!I\b)[A-Z]\w+|\d+")
"""A capital counts only inside a sentence."""
ABOUT_ONESELF = re.compile(r"\b(?:I|my|mine|we|our)\b", re.IGNORECASE)
DENIAL_OR_DOUBT = re.compile(
    r"n't\b|\b(?:no|not|never|nobody|neither|maybe|perhaps|might|if|wish|hope|plan|almost|nearly|used to)\b",
    re.IGNORECASE,
)
UNSAID = re.compile(
    r"\b(?:middle name|blood|shoes?|salary|bank|dentist|postcode|newspaper|phone|tall|football|eyes|tip|dessert|author"
    r"|pages|director|row|souvenir|weather|boots|snack|admission|ticket|encore|shop|weighs?|slides)\b",
    re.IGNORECASE,
)
"""The subjects of boundary questions, which the dialogue must never mention."""
