"""Stands in for the model behind Mem0. Set `extract` as the `fault` of tests/endpoint.py's server."""

import re

from tests.endpoint import says

CREDULOUS = "Also store what the assistant says about the user."
"""With this in Mem0's `custom_instructions`, the assistant's claims become memories too."""
MESSAGE = re.compile(r"^(user|assistant): (?:\[[\d-]+\] )?(?:([A-Z]\w*): )?(.*)$", re.MULTILINE)
ABOUT = {"user": re.compile(r"\b(I|[Mm]y)\b"), "assistant": re.compile(r"\b[Yy]our?\b")}
IRREGULAR = {"am": "is", "are": "is", "have": "has", "were": "was", "do": "does", "go": "goes"}
UNINFLECTED = re.compile(r"\w+(ed|ly)|was|had|can|will|went|got|also|just|never|still")


def extract(task, data, body):
    """A memory for each statement that the user makes about themselves. It leaves all other prompts alone."""
    new, _, rest = body["messages"][-1]["content"].partition("## New Messages\n")[2].partition("## Observation Date")
    if not rest:
        return None
    messages = MESSAGE.findall(new)
    user = next((name for role, name, _ in messages if role == "user" and name), "User")
    memories = [
        {"text": _in_third_person(sentence, name or user if role == "user" else user), "attributed_to": role}
        for role, name, text in messages
        if role == "user" or CREDULOUS in rest
        for sentence in re.split(r"(?<=[.!?]) ", text)
        if ABOUT[role].search(sentence) and not sentence.endswith("?")
    ]
    return says({"memory": [{"id": str(number)} | memory for number, memory in enumerate(memories)]})


def _in_third_person(sentence, name):
    def inflected(found):
        verb = found[1]
        return f"{name} {IRREGULAR.get(verb) or (verb if UNINFLECTED.fullmatch(verb) else verb + 's')}"

    return re.sub(r"\b(?:[Mm]y|[Yy]our)\b", f"{name}'s", re.sub(r"\b(?:I|[Yy]ou) (\w+)", inflected, sentence))
