"""One database of runs, and what can be done with it. The command line and the dashboard both go through this.

What only some calls need is imported inside them, so that the dashboard starts quickly.
"""

import copy
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from memcore import formats
from memcore.analysis.audit import scores
from memcore.analysis.audit.scores import Score
from memcore.analysis.review import cases, gold
from memcore.formats.builder import MAX_QUESTION_CHARACTERS
from memcore.formats.chats import native
from memcore.formats.context import Context
from memcore.formats.sources import Source
from memcore.inference.llm.meter import Meter
from memcore.model.answers import Answer
from memcore.model.calls import Endpoint
from memcore.model.conversation import Transcript
from memcore.model.edits import Edit
from memcore.model.errors import InputError, LabelledError
from memcore.model.findings import LOCAL_JUDGE, Coverage, Finding
from memcore.model.labels import Label
from memcore.model.projects import DEFAULT_PROJECT, checked_name
from memcore.model.run import Run, Settings
from memcore.model.systems import System
from memcore.model.tags import Tags, checked
from memcore.model.text import plural
from memcore.model.units import Unit
from memcore.services.projects import conversations
from memcore.services.spaces import beliefs
from memcore.services.spaces.beliefs import Belief
from memcore.services.systems import Permits
from memcore.services.traces import TraceView
from memcore.store import arms, audits, calls, catalogue, labels, users, writing
from memcore.store.database import Database
from memcore.store.imports import StoredUsers
from memcore.store.reading import Trace
from memcore.store.writing import NewRun

if TYPE_CHECKING:
    from memcore.inference.llm.client import Client
    from memcore.services.importing.live import Receiver
    from memcore.services.importing.storing import Stored
    from memcore.services.importing.survey import Contents
    from memcore.services.spaces.space import Space

DEFAULT_SPACE = "default"
Progress = Callable[[Run], object]


def default_database() -> Path:
    return Path(os.environ.get("MEMLENS_DB") or user_data_path("memlens", appauthor=False) / "traces.duckdb")


def read(path: str | os.PathLike[str]) -> list[Transcript]:
    """The conversations in a file of any supported format."""
    return formats.read_file(Path(path))


class Workspace:
    """The runs in one DuckDB file: `db`, or else $MEMLENS_DB, or else one in the user's data directory.

    It holds the file only during a call, so any number of programs can use the same one.
    """

    def __init__(
        self, db: str | os.PathLike[str] | None = None, *, read_only: bool = False, endpoint: Endpoint | None = None
    ) -> None:
        self._database = Database(Path(db) if db else default_database(), read_only=read_only)
        self._endpoint = endpoint or Endpoint()
        self._meter = Meter(self._endpoint.max_tokens)
        self._permits = Permits(self._database)

    @property
    def path(self) -> Path:
        return self._database.path

    def replay(
        self,
        transcript: Transcript,
        settings: Settings | None = None,
        *,
        progress: Progress | None = None,
        project: str | None = None,
        tags: Mapping[str, str] | None = None,
    ) -> Run:
        """Builds memory from a conversation and answers its questions.

        The same content and settings reuse the same run, and resume it if it was cut off. `progress` is
        called each time that steps have been saved. An exception that it raises stops the replay there.
        With a `project`, a conversation that has grown extends its user's run there.
        """
        [run] = open_runs(self, [transcript], settings or Settings(), project, checked(tags or {}))
        return self.resume(run.id, progress=progress)

    def import_files(
        self, *paths: str | os.PathLike[str], project: str | None = None, tags: Mapping[str, str] | None = None
    ) -> list[Run]:
        """Adds another system's memories, verdicts on them, or labels. Returns the runs that they make or judge.

        With a `project`, a later log of the same users extends their runs there.
        """
        from memcore.services.importing import survey

        contents = survey.of_files([Source.at(Path(path)) for path in paths], knowing_users(self, project, Context()))
        stored = store_contents(self, contents.chosen(survey.Choices()), project, checked(tags or {}))
        return catalogue.find_runs(self._database, stored.runs)

    def resume(self, run: str, *, progress: Progress | None = None) -> Run:
        """Finishes a run that was cut off."""
        trace, report = open_trace(self, run), progress or (lambda _: None)
        report(trace.run)
        if not trace.run.finished:
            from memcore.services import replaying

            replaying.finish(self._runnable(trace), self._client_factory(trace.run), report)
        return open_trace(self, run).run

    def fork(
        self,
        run: str,
        edit: Edit | None = None,
        *,
        step: int | None = None,
        settings: Settings | None = None,
        progress: Progress | None = None,
    ) -> Run:
        """A new run with this one's steps up to an edit, or to `step`, which continues from there.

        It inherits its parent's settings, except for the fields that were explicitly set in `settings`.
        """
        if settings:
            self._permits.grant(settings.system)
            inherited = open_trace(self, run).run.settings.model_dump()
            settings = Settings.model_validate(inherited | settings.model_dump(include=settings.model_fields_set))
        return self.resume(start_fork(self, run, edit, step, settings).id, progress=progress)

    def retry(self, run: str, *, progress: Progress | None = None) -> Run:
        """Makes the steps that failed again, and those after them. Calls that worked are not paid for twice."""
        from memcore.services import replaying

        trace = open_trace(self, run)
        if trace.run.can_retry and (first := catalogue.first_failure(self._database, run)):
            replaying.redo(self._runnable(trace), first, self._client_factory(trace.run), progress or (lambda _: None))
        return self.resume(run, progress=progress)

    def audit(self, run: str, *, judge: str = LOCAL_JUDGE, progress: Callable[[float], object] | None = None) -> Run:
        """Looks for errors, and compares with any gold. It replaces that judge's earlier audit of the run.

        `progress` is told roughly what share is done. An exception that it raises stops the audit, storing nothing.
        In a project other than the default, it also looks for leaks between this user and the others.
        """
        from memcore.services.projects import leaks

        audited = audit_alone(self, run, judge, progress or (lambda _: None))
        if judge == LOCAL_JUDGE and audited.project != DEFAULT_PROJECT:
            leaks.find(self, audited.project, [audited.id])
        return audited

    def judge(
        self,
        run: str,
        model: str,
        *,
        only_unsure: bool = False,
        prompts: Mapping[str, str] | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> Coverage:
        """Has a large model audit a run, in addition to the local judge.

        With `only_unsure`, it gets only the checks that the run's own audit is unsure of.
        """
        from memcore.analysis.audit import llm_judge
        from memcore.inference.llm.tasks import Model

        edition = audits.edition(self._database, run)
        trace, only = open_trace(self, run), None
        if not trace.run.finished or (only_unsure and not trace.run.audited):
            raise InputError(f"Run {run} must be finished{' and audited' * only_unsure} first.")
        if only_unsure:
            local = [j for j in trace.judgements() if j.judge == LOCAL_JUDGE]
            only = llm_judge.unsure(local, (f for f in self.findings(run) if f.judge == LOCAL_JUDGE))
        asked = Model(self._client(run), model, prompts or {})
        result = llm_judge.audit(trace.snapshot(), asked, only, progress or (lambda _: None))
        audits.save_unless_erased(self._database, run, result, edition)
        unchecked = sum(judgement.verdict == "unchecked" for judgement in result.judgements)
        return Coverage(judge=result.judge, items=len(result.judgements), unchecked=unchecked)

    def compare(self, first: str, second: str, *, judge: str | None = None) -> dict[str, object]:
        """What differs from the first run to the second, as `memlens compare` prints it."""
        from memcore.analysis.compare import comparison
        from memcore.services.asking.comparing import with_kept

        return with_kept(self, comparison.compare(open_trace(self, first), open_trace(self, second), judge)).as_json()

    def findings(self, run: str) -> list[Finding]:
        """What the run's audit found, in the order of the steps."""
        with self._database.lease():
            return open_trace(self, run).findings()

    def scores(self, run: str) -> list[Score]:
        with self._database.lease():
            return scores.compute(open_trace(self, run).judgement_counts())

    def runs(self, *, project: str | None = None) -> list[Run]:
        """Every run, or every run of a project, oldest first."""
        return catalogue.list_runs(self._database, project=project)

    def units(self, run: str, *, step: int | None = None) -> list[Unit]:
        """Every version of every unit, as things stood after `step`, by default the last."""
        with self._database.lease():
            trace = open_trace(self, run)
            return trace.units(_valid_step(trace.run, step))

    def answers(self, run: str) -> dict[str, Answer]:
        """The answers to the conversation's own questions, by question id."""
        with self._database.lease():
            return dict(open_trace(self, run).answers())

    def ask(self, run: str, question: str, *, step: int | None = None) -> Answer:
        """Answers from memory as it stood after `step`, by default the last. Only its calls are stored."""
        from memcore.services import replaying

        if not 0 < len(question.strip()) <= MAX_QUESTION_CHARACTERS:
            raise InputError(f"A question must have from 1 to {MAX_QUESTION_CHARACTERS:,} characters.")
        trace = open_trace(self, run)
        system = trace.run.settings.system
        is_asked_itself = system and self._permits.allows(system) and not self._database.read_only
        trace = self._runnable(trace) if is_asked_itself else _with_system(trace, None)
        return replaying.answer(trace, self._client_factory(trace.run), question, _valid_step(trace.run, step))

    def why(self, run: str, unit: str) -> Belief:
        """A unit's versions, with the decision that made each and the words that it came from."""
        return beliefs.explain(open_trace(self, run), unit)

    def space(self, name: str = DEFAULT_SPACE, settings: Settings | None = None) -> "Space":
        """A live memory. `settings` are used only if it is new. It consolidates unless they say not to."""
        from memcore.services.spaces.space import Space

        settings = settings or Settings()
        if "consolidation" not in settings.model_fields_set:
            settings = settings.model_copy(update={"consolidation": True})
        return Space(self._database, name, settings, self._client_factory)

    def labels(self, run: str | None = None) -> list[Label]:
        """Every label, oldest first, even if edited or withdrawn. With `run`, it includes labels carried over to it."""
        with self._database.lease():
            return labels.history(self._database, run and open_trace(self, run).run.id)

    def back_up(self, to: str | os.PathLike[str]) -> None:
        """Writes a whole copy of the database, which may be in use, to a new file."""
        self._database.back_up(Path(to).expanduser())

    def delete_run(self, run: str, *, with_labels: bool = False) -> None:
        """Erases a run from the file, and its conversation too if no other run has it.

        A run with labels needs `with_labels`. Labels that no other run shares are then erased too.
        """
        delete_runs(self, [open_trace(self, run).run.id], with_labels=with_labels)

    def delete_conversation(self, conversation: str, *, with_labels: bool = False) -> None:
        """Erases every conversation with this id, and all its runs."""
        runs = [run.id for run in catalogue.runs_named(self._database, conversation)]
        if not runs:
            raise InputError(f'There is no conversation "{conversation}" in {self.path}.')
        delete_runs(self, runs, with_labels=with_labels)

    def delete_user(self, project: str, user: str, *, with_labels: bool = False) -> None:
        """Erases a user's runs in one project, with their forks, and their name from its queues and bookmarks.

        The copies of their dialogue in the project's experiments go too.
        """
        runs = [run.id for run in arms.runs_of_user(self._database, project, user)]
        if not runs:
            raise InputError(f'The project "{project}" in {self.path} has no user "{user}".')
        _check_labels(self, runs, with_labels)
        users.erase(self._database, user, runs)

    def _runnable(self, trace: TraceView) -> TraceView:
        system = trace.run.settings.system
        return _with_system(trace, system and self._permits.runnable(system))

    def _client_factory(self, run: Run) -> Callable[[], "Client"]:
        self._check_endpoint(run)
        return lambda: self._client(run.id)

    def _check_endpoint(self, run: Run) -> None:
        """A conversation that was kept on one server must not go to another by default."""
        server = None
        if run.uses_endpoint:
            server = calls.server_of(self._database, run.id) or calls.server_of(self._database, run.parent or run.id)
        if server and not self._endpoint.base_url and server != self._endpoint.host():
            raise InputError(
                f"This run's model is at {server}. Give its address first: in the dashboard, under Manage on Runs."
            )

    def _client(self, run: str) -> "Client":
        from memcore.inference.llm.client import Client

        if self._database.read_only:
            raise InputError("This MemLens is read-only, so it calls no large model.")
        return Client(self._endpoint, calls.Ledger(self._database, run), self._meter)


def database_of(workspace: Workspace) -> Database:
    """For the other services. It is no part of the public API, and the fronts may not import it."""
    return workspace._database


def permits_of(workspace: Workspace) -> Permits:
    return workspace._permits


def restrict_systems(workspace: Workspace, only: Iterable[System]) -> None:
    """A server runs no other systems than those that it was started with."""
    workspace._permits = Permits(workspace._database, only)


def methods_of(workspace: Workspace, system: System) -> frozenset[str]:
    """A system's optional methods. Raises InputError if it may not be run, or cannot be loaded."""
    from memcore.memory.external import instance

    return instance.methods_of(workspace._permits.runnable(system))


def _with_system(trace: TraceView, system: System | None) -> TraceView:
    settings = trace.run.settings.model_copy(update={"system": system})
    return replace(trace, run=trace.run.model_copy(update={"settings": settings}))


def ask_without(workspace: Workspace, run: str, question: str, step: int, units: Iterable[str]) -> Answer:
    """Our pipeline's answer from the run's memory with these units left out, whichever system made the run."""
    from memcore.memory.builtin.system import Pipeline

    trace = _with_system(open_trace(workspace, run), None)
    return Pipeline(trace, workspace._client_factory(trace.run)).answer(question, step, set(units))


def endpoint_of(workspace: Workspace) -> Endpoint:
    return workspace._endpoint


def with_endpoint(workspace: Workspace, endpoint: Endpoint) -> Workspace:
    """The same database, with another endpoint for the large model."""
    other = copy.copy(workspace)
    other._endpoint, other._meter = endpoint, Meter(endpoint.max_tokens)
    return other


def delete_runs(workspace: Workspace, runs: list[str], *, with_labels: bool) -> None:
    _check_labels(workspace, runs, with_labels)
    writing.erase_runs(database_of(workspace), runs)


def _check_labels(workspace: Workspace, runs: list[str], with_labels: bool) -> None:
    if not with_labels and (count := labels.count(database_of(workspace), runs)):
        raise LabelledError(f"It has {plural(count, 'label')}. Those that no other run shares would be erased too.")


def audit_alone(workspace: Workspace, run: str, judge: str, progress: Callable[[float], object]) -> Run:
    """An audit without the search for leaks, which a caller with many runs makes once for them all."""
    from memcore.analysis.audit import auditor
    from memcore.services.judges import Judges

    if not open_trace(workspace, run).run.finished:
        raise InputError(f"Run {run} was cut off. Resume it before the audit.")
    database, weights = database_of(workspace), Judges(workspace).weights(judge)
    with database.lease():
        trace = open_trace(workspace, run)
        whole, earlier = trace.snapshot(), audits.readings(database, trace.run, judge, weights.version)
        edition = audits.edition(database, run)
    audits.save_unless_erased(database, run, auditor.audit(whole, progress, weights, earlier), edition)
    return open_trace(workspace, run).run


def open_trace(workspace: Workspace, run: str) -> TraceView:
    database = database_of(workspace)
    return TraceView(database, catalogue.find_run(database, run))


def open_runs(
    workspace: Workspace,
    transcripts: Iterable[Transcript],
    settings: Settings,
    project: str | None = None,
    tags: Tags = (),
) -> list[Run]:
    """Finds, extends or creates a run for each transcript. Its new steps are still to be made."""
    if settings.system:
        workspace._permits.grant(settings.system)
        methods_of(workspace, settings.system)  # so that a system that cannot be loaded leaves no empty runs
    tagged = [transcript.tagged(tags) for transcript in transcripts]
    with (database := database_of(workspace)).transaction() as connection:
        if project is None:
            writing.create_runs(connection, wanted := [NewRun.of(transcript, settings) for transcript in tagged])
            return catalogue.find_runs(database, [run.id for run in wanted])
        return catalogue.find_runs(database, conversations.open_runs(database, checked_name(project), tagged, settings))


def knowing_users(workspace: Workspace, project: str | None, context: Context) -> Context:
    """A context for reading a later log of the project, whose events may name a memory and not its user."""
    context = replace(context, project=project or DEFAULT_PROJECT)
    if project is None or not workspace.path.exists():
        return context
    return replace(context, known_users=StoredUsers(database_of(workspace), checked_name(project)))


def start_fork(workspace: Workspace, run: str, edit: Edit | None, step: int | None, settings: Settings | None) -> Run:
    from memcore.services.forking import forks

    trace = open_trace(workspace, run)
    if system := (settings or trace.run.settings).system:
        forks.check_edit(system, methods_of(workspace, system), edit)
    return open_trace(workspace, forks.create(trace, edit, step, settings)).run


def store_contents(workspace: Workspace, contents: "Contents", project: str | None = None, tags: Tags = ()) -> "Stored":
    from memcore.services.importing import storing

    if contents.transcripts:
        raise InputError(
            f'"{contents.names[0]}" is a conversation with no memories. "memlens replay" takes those. '
            'If its lines are memories, say "--as memories".'
        )
    return storing.store(database_of(workspace), contents, None if project is None else checked_name(project), tags)


def open_receiver(workspace: Workspace) -> "Receiver":
    from memcore.services.importing.live import Receiver

    return Receiver(database_of(workspace))


def gold_file(trace: Trace) -> dict[str, object]:
    """The run's conversation in the native format, with its settled labels as gold."""
    with trace.database.lease():
        return native.write(trace.conversation(), gold.from_labels(trace.snapshot(), cases.of_run(trace)))


def _valid_step(run: Run, step: int | None) -> int:
    if step is not None and not 0 <= step <= run.steps:
        raise InputError(f"Run {run.id} has no step {step}: it has {run.steps}.")
    return run.steps if step is None else step
