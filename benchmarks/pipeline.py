"""How well the local pipeline sorts words and ends facts, on the marked chats that were kept out of training.

python -m benchmarks.pipeline
"""

import json
from collections import Counter

from memcore.lab.pipeline import chats
from memcore.memory.builtin.local import local_engine
from memcore.memory.builtin.pipeline import runner
from memcore.model.conversation import Conversation
from memcore.model.run import Settings


def tally(chat: chats.Chat, counts: Counter) -> None:
    conversation = Conversation(id=chat.name, messages=tuple(chat.messages))
    steps = list(runner.run(conversation, Settings(), local_engine(Settings())))
    versions = [version for step in steps for version in step.versions]
    marks_of = {version.id: chat.marks_at(version.fact.sources[-1]) for version in versions}
    stored = {mark for marks in marks_of.values() for mark in marks}
    for mark in chat.marks:
        counts["marked", mark.sort] += 1
        counts["stored", mark.sort] += mark in stored
    due = {key for mark in chat.marks for key in mark.ends}
    ended = [marks_of[ending.version] for step in steps for ending in step.endings() if ending.status == "superseded"]
    counts["due"] += len(due)
    counts["found"] += len(due & {mark.key for marks in ended for mark in marks})
    counts["ended"] += len(ended)
    counts["right"] += sum(any(mark.key in due for mark in marks) for marks in ended)


if __name__ == "__main__":
    counts = Counter()
    for chat in chats.read_all():
        if chat.is_kept_aside:
            tally(chat, counts)
    stored = {sort: f"{counts['stored', sort]} of {counts['marked', sort]}" for sort in chats.SORT_OF.values()}
    print(json.dumps({"stored": stored} | {name: counts[name] for name in ("due", "found", "ended", "right")}))
