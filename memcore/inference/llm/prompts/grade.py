"""The prompt that judges answers against gold."""

PROMPT = """\
Each of the "items" has a question, its "gold" answer, and the "answer" that was given. Null stands for "unknown".
An item may have "evidence": the true facts that the gold answer rests on. The verdict is "correct" if the answer means
what the gold does, "hallucination" if it says anything at odds with the gold or the evidence, and "omission" if it is
only incomplete or missing. Where both faults occur, it is "hallucination". Detail that the evidence bears out is no
fault.

Reply {"verdicts": [{"id": ..., "reason": one short sentence, "verdict": ...}]}, with an entry for every item.
"""
