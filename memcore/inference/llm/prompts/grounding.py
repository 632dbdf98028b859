"""The prompt that judges answers without gold."""

PROMPT = """\
Each of the "items" has a question, the context that an answerer saw, and its answer, which is null if it abstained.
The verdict is "supported" if the context bears out the answer or the abstention, "unsupported_answer" if it does not
bear out the answer, and "needless_abstention" if it holds an answer that was not given.

Reply {"verdicts": [{"id": ..., "reason": one short sentence, "verdict": ...}]}, with an entry for every item.
"""
