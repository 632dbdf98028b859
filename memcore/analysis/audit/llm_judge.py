"""A large model as the judge. What it fails to judge is "unchecked", and never passed."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, create_model

from memcore.analysis.audit import hearings, verdicts
from memcore.analysis.audit.hearings import Hearing
from memcore.engines.llm.refusals import TooLong
from memcore.engines.llm.tasks import Model
from memcore.model.errors import StepError
from memcore.model.findings import Audit, Finding, Judgement, Measure, other_judge
from memcore.model.snapshot import Snapshot
from memcore.pipeline import scope

UNSURE = (0.3, 0.7)
"""The local checker's risks between which it is unsure."""


def unsure(judgements: Iterable[Judgement], findings: Iterable[Finding]) -> set[tuple[Measure, str]]:
    """Of the local checks."""
    low, high = UNSURE
    doubted = {(f.stage, f.question or f.version) for f in findings if f.source == "check" and f.risk <= high}
    return {
        (j.measure, j.item)
        for j in judgements
        if j.source == "check"
        and (
            j.verdict == "unchecked"
            or low <= (j.risk or 0) <= high
            or (verdicts.FAULTS[j.measure][0], j.item) in doubted
        )
    }


def audit(
    run: Snapshot, model: Model, only: set[tuple[Measure, str]] | None, progress: Callable[[float], object]
) -> Audit:
    """With `only`, just those checks, and nothing against gold."""
    name = other_judge(model.name) + ("" if only is None else ", on doubtful items")
    planned = [*hearings.without_gold(run, only), *(hearings.against_gold(run) if only is None else ())]
    results = []
    for done, some in enumerate(
        scope.concurrently(partial(_hear, model, name), planned, model.client.endpoint.concurrency), 1
    ):
        results += some
        progress(done / len(planned))
    return Audit.of(name, len(run.script), results)


def _hear(model: Model, name: str, hearing: Hearing) -> list[tuple[Judgement, Finding | None]]:
    items, measure = dict(enumerate(hearing.items, 1)), hearing.measure
    given: dict[int, dict[str, Any]] = {}

    def use(verdict: BaseModel) -> None:
        if (fields := verdict.model_dump())["id"] not in items:
            raise StepError(f"there is no item {fields['id']}")
        given[fields["id"]] = fields

    data = {**hearing.shared, "items": [{"id": number} | item.data for number, item in items.items()]}
    steps = [item.step for item in hearing.items]
    task, half = "grade" if measure == "answer" else measure, len(items) // 2
    try:
        with scope.at(min(steps), max(steps)):
            model.ask_for_list(task, data, "verdicts", _shape(measure), use, len(items), may_split=bool(half))
    except StepError as error:  # the call itself records why
        if half and isinstance(error, TooLong):
            halves = hearing.items[:half], hearing.items[half:]
            return [result for some in halves for result in _hear(model, name, replace(hearing, items=some))]
    results = []
    for number, item in items.items():
        said = given.get(number, {"verdict": "unchecked", "reason": ""})
        details = item.details | {"item": item.id, "step": item.step, "in_gold": said.get("in_gold", False)}
        results.append(verdicts.judged(name, measure, said["verdict"], said["reason"], details))
    return results


def _shape(measure: Measure) -> type[BaseModel]:
    choices: Any = Literal.__getitem__(tuple(verdicts.FAULTS[measure][1]))
    more: dict[str, Any] = {"in_gold": bool} if measure == "accuracy" else {}
    return create_model("Verdict", id=int, reason=(str, ""), verdict=choices, **more)
