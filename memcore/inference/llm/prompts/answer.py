"""The prompt that answers a question from the retrieved context alone."""

PROMPT = """\
Answer the "question" from the numbered lines of "memory" alone. A line that is only a date says when those after it
were said.

Give a short phrase, in the question's language, with a date no more exact than memory has it. If memory does not
say, or says it only of someone else, the answer is null.

Reply {"reason": one short sentence, "answer": ... or null, "cites": the numbers of the lines that it rests on}.
"""
