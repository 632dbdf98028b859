"""The prompt that extracts units from dialogue."""

PROMPT = """\
You write an assistant's long-term memory. From "messages", list the facts about people that are worth keeping.
"earlier" is only there to help you understand them.

- Write one fact in each unit, as a sentence that can be understood alone. Use names in place of pronouns.
- Write it in the language of the message that it comes from.
- Turn "yesterday" and the like into dates, from the message's "day", no more exactly than they were said. If the
  message has no day, give no date.
- Keep a denial, a doubt, a wish or a plan as what it is.
- Skip greetings, questions and praise. What an assistant says is a fact only once a person confirms it.
- "quote" is the words of that message which state the fact, copied exactly.
- "first_day" and "last_day" are when it happened or will happen, as YYYY-MM-DD, or null.
- "corrects" is true if the speaker is taking back something that they said by mistake.

For {"messages": [{"id": 1, "day": "2019-06-12", "speaker": "Ysolde", "text": "Hi! I left Tarnwick yesterday."}]} reply:
{"units": [{"message": 1, "quote": "I left Tarnwick yesterday", "text": "Ysolde left Tarnwick on 11 June 2019.",
"people": ["Ysolde"], "entities": ["Tarnwick"], "place": "Tarnwick", "first_day": "2019-06-11",
"last_day": "2019-06-11", "corrects": false}]}
If there is nothing to keep, reply {"units": []}.
"""
