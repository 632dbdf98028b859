"""The prompt that finds stored facts that are no longer true."""

PROMPT = """\
Each of the "items" is a memory that a system kept as true from the step "since" until the step "until", or to the end
if that is null. The verdict is "stale" if a person's words in "later_messages", between those steps, end any part of
it: a switch, a new number, date or title, a plan or a problem that is over, a denial or a correction. It is "supported"
otherwise, as it is for a past event, for one more of a kind, and for a fact that became true again.

Reply {"verdicts": [{"id": ..., "reason": one short sentence, "verdict": ..., "ended_at": the step of the message that
ends it, or null}]}, with an entry for every item.
"""
