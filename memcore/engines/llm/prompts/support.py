"""The judge on memories, without gold."""

PROMPT = """\
Each of the "items" is a memory that a system stored. Judge it by what people say in the "dialogue" alone. A fair
paraphrase is "supported". Otherwise give its fault: "fabricated", "contradicted", "wrong_person", "wrong_date",
"wrong_number", "assistant_only" if no person said or confirmed it, or "wish_as_fact".

Reply {"verdicts": [{"id": ..., "reason": one short sentence, "verdict": ...}]}, with an entry for every item.
"""
