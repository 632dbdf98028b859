"""The prompt that judges updates against gold."""

PROMPT = """\
In each of the "items", the fact "new" should have taken the place of the facts "old". "memories" is what the system
now holds on the matter. The verdict is "correct" if they hold the new fact and no longer assert the old,
"hallucination" if they hold a wrong form of it, "omission" if it is missing or incomplete, and otherwise "other".

Reply {"verdicts": [{"id": ..., "reason": one short sentence, "verdict": ...}]}, with an entry for every item.
"""
