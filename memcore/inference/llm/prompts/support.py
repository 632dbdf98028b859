"""The prompt that judges memories without gold."""

from memcore.model.kinds import KINDS, OF_A_MEMORY

_FAULTS = "\n".join(f'- "{kind}": {KINDS[kind].meaning}' for kind in OF_A_MEMORY)

PROMPT = f"""\
Each of the "items" is a memory that a system stored. Judge it by what people say in the "dialogue" alone. A fair
paraphrase or summary is "supported". So is what was true when it was said, even if it changed later: that is judged
apart. Otherwise give its fault:
{_FAULTS}

Reply {{"verdicts": [{{"id": ..., "reason": one short sentence, "verdict": ...}}]}}, with an entry for every item.
"""
