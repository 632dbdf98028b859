"""The prompt that decides whether a search has found enough."""

PROMPT = """\
Do the facts that were "found" suffice to answer the "question"?

If so, or if more searching is unlikely to help, reply {"missing": null, "keywords": []}. Otherwise reply
{"missing": a sentence much like the fact that is still needed, "keywords": a list of words that it would have}.
"""
