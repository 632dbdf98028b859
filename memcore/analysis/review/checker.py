"""Looks up an item's findings and risk, from the local checks that need no gold."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from memcore.model.findings import LOCAL_JUDGE, Finding, Judgement
from memcore.model.labels import Item
from memcore.store import audits, samples
from memcore.store.database import Database
from memcore.store.reading import Trace

KIND_OF_MEASURE = {"support": "unit", "upkeep": "update", "grounding": "answer"}


def addresses(finding: Finding) -> list[str]:
    """The items that a finding may be about, the likeliest first."""
    if finding.question:
        return [f"{'gold' if finding.kind == 'doubtful_gold' else 'answer'}:{finding.question}"]
    if finding.kind == "wrongly_retired":  # an update is addressed by its new version
        return [f"update:{version}" for version in finding.related]
    if finding.version:
        kinds = ("unit",) if finding.stage == "extraction" else ("unit", "update")
        return [f"{kind}:{finding.version}" for kind in kinds]
    return [f"message:{span.message}" for span in finding.evidence[:1]]


class Checker:
    def __init__(self, findings: Iterable[Finding], judgements: Iterable[Judgement]) -> None:
        self._findings = defaultdict(list)
        for finding in findings:
            for address in addresses(finding) if (finding.source, finding.judge) == ("check", LOCAL_JUDGE) else ():
                self._findings[address].append(finding)
        self._risks = {
            f"{KIND_OF_MEASURE[j.measure]}:{j.item}": j.risk or 0
            for j in judgements
            if (j.source, j.judge) == ("check", LOCAL_JUDGE) and j.verdict != "unchecked"
        }

    @classmethod
    def of(cls, trace: Trace, items: Iterable[Item]) -> "Checker":
        """Loads the findings and judgements for these items."""
        with trace.database.lease():
            judgements = audits.judgements(trace.database, trace.run.id, {item.ref for item in items})
            return cls(audits.findings(trace.database, trace.run.id), judgements)

    def findings(self, item: Item) -> list[Finding]:
        return self._findings.get(item.address, [])

    def risk(self, item: Item) -> float | None:
        """The item's risk, or None if it was not checked."""
        risks = (finding.risk for finding in self.findings(item) if not finding.is_note)
        return max(risks, default=self._risks.get(item.address))


class PooledChecker:
    """A checker for items of several runs, whose addresses may clash. Each key must come from one run."""

    def __init__(self, database: Database, items: Sequence[tuple[str, Item]]) -> None:
        runs = {run for run, _ in items}
        with database.lease():
            findings = samples.findings(database, runs)
            judgements = samples.judgements(database, {(run, item.ref) for run, item in items})
        by_run = {run: Checker(findings[run], judgements[run]) for run in runs}
        self._by_key = {item.key: by_run[run] for run, item in items}

    def findings(self, item: Item) -> list[Finding]:
        return self._by_key[item.key].findings(item)

    def risk(self, item: Item) -> float | None:
        return self._by_key[item.key].risk(item)
