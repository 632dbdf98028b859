"""The second demo: the log of an invented assistant with a dozen invented users, and its recorded audits."""

import json
from collections.abc import Mapping

from memcore.model.bookmarks import Bookmark
from memcore.model.findings import Audit
from memcore.model.links import link
from memcore.model.record import Record
from memcore.paths import APP_ROOT
from memcore.services.workspace import Workspace, database_of, open_trace
from memcore.store import audits, bookmarks

NAME = "Juniper (invented)"
DATA = APP_ROOT / "data"
LOG, TOUR, RECORDING = DATA / "demo-project.jsonl", DATA / "project-tour.json", DATA / "recorded" / "project.jsonl"
STOP = "project_tour{}"


class Recorded(Record):
    user: str
    run: str
    """The run's id when it was recorded. A leak's finding names the other user's run by that id."""
    audit: Audit


def recorded() -> list[Recorded]:
    return [Recorded.model_validate_json(line) for line in RECORDING.read_bytes().splitlines()]


def audit_afresh(workspace: Workspace) -> list[Recorded]:
    """Imports the log into an empty workspace, and has the real judge audit it."""
    from memcore.analysis.audit.auditor import audit
    from memcore.services.projects import leaks

    database, runs = database_of(workspace), workspace.import_files(LOG, project=NAME)
    made = {run.id: audit(open_trace(workspace, run.id).snapshot()) for run in runs}
    for id, each in made.items():
        audits.save(database, id, each)
    leaks.find(workspace, NAME, list(made))
    results = []
    for run in runs:
        stored = {
            "findings": tuple(workspace.findings(run.id)),
            "judgements": tuple(audits.judgements(database, run.id)),
        }
        results.append(Recorded(user=run.conversation, run=run.id, audit=made[run.id].model_copy(update=stored)))
    return results


def install(workspace: Workspace) -> None:
    """Stores the project with its audits, and its tour as the bookmarks of one of its runs."""
    recording = recorded()
    with (database := database_of(workspace)).transaction():
        imported = workspace.import_files(LOG, project=NAME)
        runs, audited = {run.conversation: run.id for run in imported}, {run.id for run in imported if run.audited}
        renamed = {each.run: runs[each.user] for each in recording}
        for each in recording:
            if runs[each.user] not in audited:
                audits.save(database, runs[each.user], _with_runs(each.audit, renamed))
        bookmarks.put_first(database, runs[min(runs)], _tour(runs))


def _with_runs(audit: Audit, renamed: Mapping[str, str]) -> Audit:
    findings = (each.model_copy(update={"other_run": renamed.get(each.other_run or "")}) for each in audit.findings)
    return audit.model_copy(update={"findings": tuple(findings)})


def _tour(runs: Mapping[str, str]) -> list[Bookmark]:
    """A stop shows the whole project, unless it names a user."""
    marks = []
    for number, stop in enumerate(json.loads(TOUR.read_bytes()), 1):
        subject = {"run": runs[stop["user"]]} if "user" in stop else {"project": NAME}
        address = link(stop["page"], **subject, **stop["parameters"])
        marks.append(Bookmark(id=STOP.format(number), address=address, note=stop["note"]))
    return marks
