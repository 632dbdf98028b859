"""The prompt that judges whether gold memories were stored."""

PROMPT = """\
Each of the "items" is a statement. Do the "memories" hold it, in any words? The verdict is "full" if they hold all of
its information, "partial" if some, and "none" if none of it or the opposite. Do not judge whether it is true.

Reply {"verdicts": [{"id": ..., "reason": one short sentence, "verdict": ...}]}, with an entry for every item.
"""
