"""The prompt that judges stored memories against gold."""

PROMPT = """\
Each of the "items" is a memory that a system stored. The verdict is "full" if the "dialogue" or the "gold" supports
all of it, "partial" if some, and "none" if none. "in_gold" is true if the gold speaks of the same matters, whatever
it says of them.

Reply {"verdicts": [{"id": ..., "reason": one short sentence, "verdict": ..., "in_gold": ...}]}, with an entry for
every item.
"""
