"""A large model as the judge. An item that it fails to judge is "unchecked", and never counts as passed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, create_model

from memcore.analysis.audit import judge_batches, verdicts
from memcore.analysis.audit.judge_batches import JudgeBatch
from memcore.inference.llm import scope
from memcore.inference.llm.refusals import TooLong
from memcore.inference.llm.tasks import Model
from memcore.model.errors import StepError
from memcore.model.findings import Audit, Finding, Judgement, Measure, other_judge
from memcore.model.record import digest
from memcore.model.snapshot import Snapshot
from memcore.model.units import Span

VERSION = "3"
"""Raise this whenever the judge's prompts change. A hash of a user's own prompts is appended to it."""
Result = tuple[Judgement, Finding | None]
UNSURE = (0.3, 0.7)
"""The local judge is unsure when its risk is in this range."""


def unsure(judgements: Iterable[Judgement], findings: Iterable[Finding]) -> set[tuple[Measure, str]]:
    """The items on which the local checks are unsure."""
    low, high = UNSURE
    doubted = {
        (f.stage, f.question or f.version) for f in findings if f.source == "check" and f.risk <= high and not f.is_note
    }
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
    """If `only` is given, judges just those items, and nothing against gold."""
    name = other_judge(model.name) + ("" if only is None else ", on doubtful items")
    planned = [*judge_batches.without_gold(run, only), *(judge_batches.against_gold(run) if only is None else ())]
    results = []
    replies = scope.concurrently(partial(_judge_batch, model, name), planned, model.client.endpoint.concurrency)
    for done, some in enumerate(replies, 1):
        results += some
        progress(done / len(planned))
    version = VERSION + (f"+{digest(*map(model.instructions, sorted(model.overrides)))}" if model.overrides else "")
    return Audit.of(name, len(run.script), _one_for_each_item(results)).model_copy(update={"version": version})


def _one_for_each_item(results: Sequence[Result]) -> list[Result]:
    """A version is asked about twice, for how it was made and for staleness. A fault outweighs a failure to judge."""
    worst: dict[tuple[str, str], Result] = {}
    for judgement, finding in sorted(results, key=lambda result: (bool(result[1]), result[0].verdict == "unchecked")):
        worst[judgement.measure, judgement.item] = judgement, finding
    return sorted(worst.values(), key=lambda result: result[0].step)


def _judge_batch(model: Model, name: str, batch: JudgeBatch) -> list[Result]:
    items, measure = dict(enumerate(batch.items, 1)), batch.measure
    given: dict[int, dict[str, Any]] = {}

    def use(verdict: BaseModel) -> None:
        if (fields := verdict.model_dump())["id"] not in items:
            raise StepError(f"there is no item {fields['id']}")
        given[fields["id"]] = fields

    data = {**batch.shared, "items": [{"id": number} | item.data for number, item in items.items()]}
    steps = [item.step for item in batch.items]
    half = len(items) // 2
    try:
        with scope.at(min(steps), max(steps)):
            model.ask_for_list(batch.task, data, "verdicts", _schema(batch), use, len(items), may_split=bool(half))
    except StepError as error:  # the call itself records why
        if half and isinstance(error, TooLong):
            halves = batch.items[:half], batch.items[half:]
            return [result for some in halves for result in _judge_batch(model, name, replace(batch, items=some))]
    results = []
    for number, item in items.items():
        said = given.get(number, {"verdict": "unchecked", "reason": ""})
        details = item.details | {"item": item.id, "step": item.step, "in_gold": said.get("in_gold", False)}
        if said["verdict"] == "stale" and (ending := (batch.later or {}).get(said["ended_at"])):
            evidence = [Span(message=ending.id, start=0, end=len(ending.text))]
            details |= {"step": max(said["ended_at"], item.step), "evidence": evidence}
        results.append(verdicts.judged(name, measure, said["verdict"], said["reason"], details))
    return results


def _schema(batch: JudgeBatch) -> type[BaseModel]:
    is_on_staleness = batch.task == "stale"
    usual = [verdict for verdict in verdicts.FAULTS[batch.measure][1] if verdict != "stale"]
    choices: Any = Literal.__getitem__(("supported", "stale") if is_on_staleness else tuple(usual))
    more: dict[str, Any] = {"accuracy": {"in_gold": bool}, "stale": {"ended_at": (int | None, None)}}
    return create_model("Verdict", id=int, reason=(str, ""), verdict=choices, **more.get(batch.task, {}))
