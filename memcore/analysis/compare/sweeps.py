"""One setting at several values: a run and its forks, as points of quality against size."""

from collections.abc import Sequence

from pydantic import ValidationError

from memcore.analysis.audit import scores
from memcore.model.errors import InputError
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.record import Record
from memcore.model.run import Run, Settings
from memcore.model.text import count_tokens
from memcore.store import audits, catalogue
from memcore.store.reading import Trace

USUAL_VALUES: dict[str, tuple[float, ...]] = {"gate": (0, 0.35, 0.5, 0.65, 0.8), "budget": (50, 150, 300, 1000)}
MOST_VALUES = 12


class Point(Record):
    run: str
    value: float
    memory_tokens: int
    context_tokens: int | None
    scores: dict[str, float]


def variants(trace: Trace, setting: str, values: Sequence[object]) -> list[Settings]:
    base = trace.run.settings
    if setting == "budget" and not trace.questions():
        raise InputError("The budget affects only answers, and this run has no questions.")
    if not 0 < len(values) <= MOST_VALUES:
        raise InputError(f"A sweep takes from 1 to {MOST_VALUES} values.")
    try:
        wanted = [Settings.model_validate(base.model_dump() | {setting: value}) for value in values]
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f'"{fault["input"]}" is not valid for the {setting}. {fault["msg"]}.') from None
    if not (others := [settings for settings in wanted if settings != base]):
        raise InputError(f"That is this run's own {setting}. Give another value.")
    return others


def points(trace: Trace, setting: str) -> list[Point]:
    """A point for the run, and for each audited fork that changes only this setting at every step it affects."""
    database, base = trace.database, trace.run
    with database.lease():
        first = 1 if setting == "gate" else min(trace.questions(), default=1)
        runs = [
            run
            for run in catalogue.runs_named(database, base.conversation, base.project)
            if run.has_a_current_audit and _is_in_sweep(run, base, setting, first)
        ]
        tallies = catalogue.tally_runs(database, (run.id for run in runs))
        found = [_point(Trace(database, run), setting, tallies[run.id].memory_tokens) for run in runs]
    return sorted(found, key=lambda point: point.value)


def _is_in_sweep(run: Run, base: Run, setting: str, first: int) -> bool:
    if not run.fork or run.parent != base.id:
        return run.id == base.id and base.has_settings
    has_no_edit = run.fork.edit is None and run.fork.step <= first
    return has_no_edit and run.settings.differences(base.settings) == [setting]


def _point(trace: Trace, setting: str, memory_tokens: int) -> Point:
    figures = scores.compute(audits.tallies(trace.database, [trace.run.id])[trace.run.id])
    contexts = [count_tokens(answer.context) for answer in trace.answers().values()]
    return Point(
        run=trace.run.id,
        value=getattr(trace.run.settings, setting),
        memory_tokens=memory_tokens,
        context_tokens=round(sum(contexts) / len(contexts)) if contexts else None,
        scores={score.name: score.value for score in figures if score.judge == LOCAL_JUDGE and not score.category},
    )
