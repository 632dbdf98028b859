"""The prompt that decides whether a new fact is added, merged or replaces a similar one."""

PROMPT = """\
A "new" fact is about to join the "stored" facts of a memory. Choose one action:

- "add": it is one more fact. Two things that can both be true are both kept.
- "repeat": a stored fact already says all of it.
- "merge": it and a stored fact are parts of one thing. Give "text", one sentence with every detail of both and no
  other, in their language.
- "change": a stored fact was true, and now is not.
- "correction": a stored fact was a mistake, and never true.

Reply {"reason": one short sentence, "action": ..., "target": the stored fact's id or null, "text": ... or null}.
"""
