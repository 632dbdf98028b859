"""Finds leaks between a project's users: memories made of another user's words, and searches that returned theirs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from memcore.analysis.audit import answering, extraction, leaks, specificity
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.exact import RELIABILITY
from memcore.analysis.audit.judge import Judge
from memcore.analysis.audit.report import Report
from memcore.language import words
from memcore.language.english import vocabulary
from memcore.model.conversation import Message
from memcore.model.findings import LOCAL_JUDGE, Finding
from memcore.services.workspace import Workspace, database_of
from memcore.store import catalogue
from memcore.store import leaks as stored
from memcore.store.database import Database
from memcore.store.leaks import Stranger, Suspect
from memcore.store.reading import Trace

NEARBY_STEPS = 2
# A reason has neither the other user's name nor their words, so that erasing that user leaves nothing of them here.
SAID_BY_ANOTHER = "This user never said it, and another user did."
HELD_BY_ANOTHER = "The search returned a memory that this user never had, and that another user has."


def find(workspace: Workspace, project: str, runs: Sequence[str]) -> None:
    """Brings the project's `leaked` findings up to date. Call it with any `runs` that were audited or grew."""
    database = database_of(workspace)
    with database.lease():
        due, users = stored.unsearched(database, runs), stored.count_users(database, project)
    if not due or users < 2:
        return
    search = _Search(database, users)
    for suspect in stored.suspects(database, project, due, {"user", *vocabulary.STOP_WORDS}):
        search.check_memory(suspect)
    with database.lease():
        strangers, before = stored.strangers(database, project, due), stored.on_searches(database, project, due)
    by_search = {key: list(some) for key, some in groupby(strangers, key=lambda each: (each.run, each.step))}
    for run, step in sorted(by_search.keys() | before.keys()):
        search.check_results(run, step, by_search.get((run, step), []), before.get((run, step)))
    stored.set_searched(database, due)


class _Search:
    def __init__(self, database: Database, users: int) -> None:
        self._database, self._needed = database, leaks.bits_needed(users)
        self._judge = Judge()

    def check_memory(self, suspect: Suspect) -> None:
        unsaid = leaks.unsaid_terms(suspect.text, suspect.own_words)
        sayers = leaks.likely_sayers(suspect.text, unsaid, [text for *_, text in suspect.others])
        for run, name, step, _ in (suspect.others[position] for position in sayers):
            if suspect.source == (run, step) and self._still_holds(suspect):
                return
            if step not in (dialogue := self._dialogue(run, step)):
                continue
            said = " ".join(message.text for message in dialogue.values() if message.role == "user")
            if not leaks.may_reach(self._needed, suspect.text, unsaid, said):
                continue
            names = (suspect.name, suspect.speaker, name)
            found = leaks.match(suspect.text, unsaid, names, dialogue, step, self._judge)
            if found and found.bits >= self._needed:
                report = Report("check", LOCAL_JUDGE)
                details = {"version": suspect.version, "words": found.words, "other_run": run, "other_step": step}
                report.find("extraction", "leaked", suspect.step, found.risk, SAID_BY_ANOTHER, **details)
                stored.set_on_memory(self._database, suspect.run, suspect.version, report.findings[0])
                return
        if suspect.source:
            self._withdraw(suspect)

    def check_results(self, run: str, step: int, strangers: Sequence[Stranger], before: Finding | None) -> None:
        leaked = [each for each in strangers if each.by_id or self._is_distinctive(each)]
        source = (leaked[0].other_run, leaked[0].other_step) if leaked else None
        places = {each.position for each in leaked}
        if before is None and not leaked:
            return
        if before and (before.other_run, before.other_step) == source and len(before.words) == len(places):
            return
        if not (trace := self._trace(run)):
            return
        [(question, answer)] = trace.answers(step, step).items()
        report = Report("check", LOCAL_JUDGE)
        if source:
            details = {"words": answer.places_of(places), "other_run": source[0], "other_step": source[1]}
            report.find("answering", "leaked", step, RELIABILITY, HELD_BY_ANOTHER, question=question, **details)
        stored.set_on_search(self._database, run, step, next(iter(report.findings), None), answering.if_sound(answer))

    def _still_holds(self, leak: Suspect) -> bool:
        """The judge has confirmed it before, but the project may have grown since."""
        terms = words.term_set(" ".join(leak.text[start:end] for start, end in leak.leaked_words))
        return specificity.bits(leak.text, terms, self._judge) >= self._needed

    def _is_distinctive(self, stranger: Stranger) -> bool:
        is_rare = stranger.holders <= leaks.MOST_SAYERS
        return is_rare and leaks.is_distinctive(stranger.text or "", self._needed, self._judge)

    def _trace(self, run: str) -> Trace | None:
        """None if the run was erased meanwhile."""
        return next((Trace(self._database, each) for each in catalogue.find_runs(self._database, [run])), None)

    def _dialogue(self, run: str, step: int) -> dict[int, Message]:
        with self._database.lease():
            trace = self._trace(run)
            script = trace.script(step - NEARBY_STEPS, step + NEARBY_STEPS) if trace else {}
        return {at: item for at, item in script.items() if isinstance(item, Message)}

    def _withdraw(self, suspect: Suspect) -> None:
        """The fact has turned out to be common, so the memory gets back the finding of its own audit."""
        with self._database.lease():
            if not (trace := self._trace(suspect.run)):
                return
            run = trace.snapshot()
        dialogue = Corpus.of(run.messages.items(), (unit.text for unit in run.units.values()), self._judge)
        report = Report("check", LOCAL_JUDGE)
        extraction.check_units(replace(run, units={suspect.version: run.units[suspect.version]}), dialogue, report)
        for finding in report.findings:
            if finding.kind in stored.UNSUPPORTED:
                stored.set_on_memory(self._database, suspect.run, suspect.version, finding)
