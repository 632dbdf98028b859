"""The prompt that judges updates without gold."""

PROMPT = """\
In each of the "items", a memory system put the text "now" in the place of the texts "before". The verdict is
"supported" if that was right, "bad_merge" if a merge lost or invented a detail, and "wrongly_retired" if a fact was
replaced by one that does not rule it out.

Reply {"verdicts": [{"id": ..., "reason": one short sentence, "verdict": ...}]}, with an entry for every item.
"""
