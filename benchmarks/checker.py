"""Prints the figures of docs/checker.md, a line for each row. All of it takes over an hour on two cores.

python -m benchmarks.checker [--data FOLDER] [PART ...]

"own" and "tuning" need only data/training. The other parts need the public data in FOLDER.
"""

import json
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean

import click

import memcore
from benchmarks import agreement, labelled
from memcore.analysis.audit import grading, tuning
from memcore.analysis.audit.examples import History
from memcore.analysis.audit.judge import Judge
from memcore.formats.claims import read_attempts
from memcore.inference import weights
from memcore.lab.judge import histories
from memcore.services.workspace import open_trace

Rows = Iterator[tuple[str, object]]
MEASURED_LANGUAGES = ("en", "es", "de", "zh")
FINDINGS_TO_READ = 25


def own(_: Path) -> Rows:
    results = defaultdict(list)
    for each in histories.kept_aside():
        language = each.language if each.language in MEASURED_LANGUAGES else "other languages"
        results[language] += tuning.judged([each.history], Judge())
    return ((language, tuning.rates(some).model_dump()) for language, some in results.items())


def tuned(_: Path) -> Rows:
    left_out = [each.history for each in histories.read_folder(histories.FOLDER / "left-out")]
    yield "ward handovers", tuning.tune(weights.shipped(), left_out, lambda share: None)[1].model_dump()


def stores(data: Path) -> Rows:
    return ((name, _rates(labelled.stores(data / "stores" / f"{name}.jsonl"))) for name in ("users", "messy"))


def claims(data: Path) -> Rows:
    return ((name, _rates(some)) for name, some in labelled.claims(data).items())


def gold(data: Path) -> Rows:
    for file in sorted((data / "graded").glob("*.jsonl")):
        grades = grading.grade([grading.Attempt(*row) for row in read_attempts(file)], Judge())
        yield file.stem, {"answers": len(grades), "accepted": round(fmean(g.verdict == "correct" for g in grades), 3)}
    verdicts = data / "systems" / "exia-scores.json"
    yield "kinds of answer", agreement.on_answers(verdicts)
    yield "gold memories held", agreement.on_memories(data / "halumem" / "martin.exia-results.jsonl", verdicts)


def long(data: Path) -> Rows:
    """Yields the audit's time, and its findings with a random sample to read."""
    shortest = min(memcore.read(data / "locomo" / "locomo.json"), key=lambda each: len(each.conversation.messages))
    with tempfile.TemporaryDirectory() as folder:
        workspace = memcore.Workspace(Path(folder, "traces.duckdb"))
        ours = workspace.replay(shortest)
        for run in (ours, workspace.import_files(data / "systems" / "mem0-add-log.jsonl")[0]):
            start = time.monotonic()
            workspace.audit(run.id)
            seconds, whole = round(time.monotonic() - start), open_trace(workspace, run.id).snapshot()
            found = [f for f in workspace.findings(run.id) if f.source == "check" and f.version and not f.is_note]
            stale = sum(finding.kind == "stale" for finding in found)
            sourced = round(fmean(bool(unit.sources) for unit in whole.units.values()), 3)
            figures = {"versions": len(whole.units), "with_sources": sourced, "findings": len(found), "stale": stale}
            yield run.conversation, figures | {"seconds": seconds}
            for each in random.Random(0).sample(found, min(len(found), FINDINGS_TO_READ)):
                said = [whole.messages[whole.step_of[span.message]] for span in each.evidence[:2]]
                quotes = [f"{message.speaker}: {message.text}" for message in dict.fromkeys(said)]
                yield "to read", {"kind": each.kind, "memory": whole.units[each.version].text, "said": quotes}


def _rates(some: Iterable[History]) -> dict[str, object]:
    start = time.monotonic()
    results = [pair for history in some if history.memories for pair in tuning.judged([history], Judge())]
    return tuning.rates(results).model_dump() | {"seconds": round(time.monotonic() - start)}


PARTS = {"own": own, "stores": stores, "claims": claims, "long": long, "gold": gold, "tuning": tuned}


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data: Path | None, parts: tuple[str, ...]) -> None:
    without_data = ("own", "tuning")
    if not data and set(parts) - set(without_data):
        raise click.UsageError("Those parts need --data.")
    for part in parts or (PARTS if data else without_data):
        for name, figures in PARTS[part](data):
            print(json.dumps({"part": part, "row": name} | figures, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
