"""The results of Mem0's evaluation scripts: for each conversation, its questions, what was retrieved, and the answers.

They list no store, so the run has only the memories that some question retrieved.
"""

from collections.abc import Sequence

from memcore.formats.document import Node
from memcore.formats.systems.log import Dump, Log
from memcore.formats.systems.mem0 import SYSTEM
from memcore.model.conversation import Gold, GoldAnswer
from memcore.model.history import History, Result, in_order

FORMAT = "Mem0 evaluation results"
RETRIEVED = ("speaker_1_memories", "speaker_2_memories")
UNANSWERABLE = "5"
"""LoCoMo's category for questions that have no answer."""


def recognises(node: Node) -> bool:
    first = next(iter(node.value.values()), None) if isinstance(node.value, dict) else None
    return isinstance(first, list) and any(each.has(RETRIEVED[0]) for each in node.holding(first).items()[:1])


def read(dumps: Sequence[Dump]) -> list[History]:
    return [
        _history(questions, f"{dump.stem} {key}")
        for dump in dumps
        for record in dump.records
        for key, questions in record.fields().items()
    ]


def _history(node: Node, name: str) -> History:
    log, questions = Log(node, FORMAT), {f"q{number}": each for number, each in enumerate(node.items(), 1)}
    memories = {each["memory"].text(): each for question in questions.values() for each in _retrieved(question)}
    timed = [(memory.optional_moment("timestamp"), text) for text, memory in memories.items()]
    for at, text in sorted(timed, key=lambda each: in_order(each[0])):
        log.change(memories[text], action="add", text=text, at=at)
    for id, question in questions.items():
        results = tuple(
            Result(text=each["memory"].text(), score=each.optional_number("score")) for each in _retrieved(question)
        )
        query, answer = question["question"].text(), question.optional_text("response")
        log.lookup(question, id=id, query=query, results=results, answer=answer)
    gold = Gold(answers=tuple(_gold(question, id) for id, question in questions.items()))
    return History(name=name, system=SYSTEM, format=FORMAT, entries=tuple(log.entries), gold=gold)


def _retrieved(question: Node) -> list[Node]:
    return [memory for key in RETRIEVED for memory in question.items(key)]


def _gold(question: Node, id: str) -> GoldAnswer:
    category = question.optional_text("category")
    answer = None if category == UNANSWERABLE else question.optional_text("answer")
    return GoldAnswer(question=id, answer=answer, category=category)
