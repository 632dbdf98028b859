"""The prompt that turns a question into a search plan."""

PROMPT = """\
Plan the search of a memory for a "question" that is asked on the day "today". Reply with:

- "reason": one short sentence on what it needs.
- "intent": "lookup" for one fact, "date" for when something happened, "as_of" for what held at a named time, "list"
  for several things, or "multi_hop" where one fact leads to another.
- "query": a sentence much like the fact that would answer it, in the question's language.
- "keywords": a list of words that such a fact would have.
- "people": a list of those of the known "people" whom it is about.
- "first_day" and "last_day": the time that it names, as YYYY-MM-DD, or null.
- "history": true if facts that no longer hold may be needed.
"""
