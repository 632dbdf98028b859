"""The file in which HaluMem's evaluation keeps its judge's verdicts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memcore.formats.document import Node
from memcore.formats.systems.log import Dump
from memcore.model.findings import Measure

SCORES = {"2": "full", "1": "partial", "0": "none"}
WORDS = {word: word for word in ("correct", "hallucination", "omission", "other")}
LISTS: dict[Measure, tuple[str, str, dict[str, str]]] = {
    "integrity": ("memory_integrity_records", "memory_integrity_score", SCORES),
    "accuracy": ("memory_accuracy_records", "memory_accuracy_score", SCORES),
    "update": ("memory_update_records", "memory_update_type", WORDS),
    "answer": ("question_answering_records", "result_type", WORDS),
}


@dataclass(frozen=True)
class Verdict:
    measure: Measure
    session: str
    text: str
    """The gold memory, the stored memory or the question."""
    answer: str | None
    verdict: str
    in_gold: bool
    place: str


@dataclass(frozen=True)
class Verdicts:
    """One judge's verdicts on one user's run."""

    file: str
    judge: str
    records: list[Verdict]


def recognises(node: Node) -> bool:
    return any(node.has(name) for name, _, _ in LISTS.values())


def read(dumps: Sequence[Dump]) -> list[Verdicts]:
    found = []
    for stem, node in ((dump.stem, record) for dump in dumps for record in dump.records):
        by_user = defaultdict(list)
        for measure, (name, _, _) in LISTS.items():
            for record in node.items(name):
                by_user[record.optional_text("uuid")].append(_verdict(record, measure))
        judge = node.optional_text("judge", "judge_model") or "HaluMem's judge"
        found += [Verdicts(stem, judge, records) for records in by_user.values()]
    return found


def _verdict(record: Node, measure: Measure) -> Verdict:
    _, field, meanings = LISTS[measure]
    in_gold = record.get("is_included_in_golden_memories")
    return Verdict(
        measure=measure,
        session=record["ssession_id" if record.has("ssession_id") else "session_id"].text(),  # HaluMem's spelling
        text=record["question" if measure == "answer" else "memory_content"].text(),
        answer=record.optional_text("system_response"),
        verdict=meanings.get((record.optional_text(field) or "").lower().removesuffix(".0"), "unchecked"),
        in_gold=in_gold is not None and str(in_gold.value).lower() == "true",
        place=record.place,
    )
