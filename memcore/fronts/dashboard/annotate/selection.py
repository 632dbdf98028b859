"""A filter on a run's items. Memory and Errors hand theirs to Annotate in the address."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import get_args

from memcore.analysis.review import checker
from memcore.fronts.dashboard import picking
from memcore.fronts.html import findings as finding_views
from memcore.fronts.html import legend
from memcore.model.findings import LOCAL_JUDGE, Finding
from memcore.model.labels import Item, ItemKind
from memcore.model.snapshot import Snapshot
from memcore.store import audits, labels
from memcore.store.reading import Trace

KINDS: dict[ItemKind, str] = {
    "unit": "Memories",
    "update": "Updates",
    "answer": "Answers",
    "message": "Messages",
    "gold": "Gold answers",
}
SOURCES = {"check": "flagged by the checks", "gold": "at odds with gold"}


@dataclass(frozen=True)
class Filter:
    items: str = ""
    """Kinds of item, with commas between. Empty for all that fit the rest."""
    search: str = ""
    person: str = ""
    status: str = ""
    step: str = ""
    picked: str = ""
    """Versions from a lasso on the map."""
    source: str = ""
    """With this, only what has a finding from that source, which the next four narrow further."""
    judge: str = ""
    stage: str = ""
    kind: str = ""
    cause: str = ""

    @classmethod
    def from_address(cls, parameters: Mapping[str, str]) -> "Filter":
        return cls(**{field.name: parameters.get(field.name, "") for field in fields(cls)})

    @property
    def kinds(self) -> list[ItemKind]:
        chosen = [kind for kind in get_args(ItemKind) if kind in self.items.split(",")]
        return chosen or (list(KINDS) if self.source else ["unit", "update", "answer"])

    @property
    def uses_findings(self) -> bool:
        return bool(self.source) or self.status == "flagged"

    def describe(self) -> str:
        kinds = "Items" if self.kinds == list(KINDS) else ", ".join(map(KINDS.__getitem__, self.kinds)).capitalize()
        parts = [
            self.status if self.status != "all" else "",
            self.step and f"as of step {self.step}",
            self.picked and "picked on the map",
            self.person and f"about {self.person}",
            self.search and f"with “{self.search}”",
            SOURCES.get(self.source),
            f"says {self.judge}" if self.judge not in ("", LOCAL_JUDGE) else "",
            self.stage and f"in {self.stage}",
            *(look.label for kind, look in legend.KINDS.items() if kind == self.kind),
            *(look.label.lower() for cause, look in legend.CAUSES.items() if cause == self.cause),
        ]
        return " · ".join(filter(None, [kinds, *parts]))

    @property
    def _is_plain(self) -> bool:
        return self == Filter(items=self.items)

    def count(self, trace: Trace) -> int:
        return (
            labels.count_items(trace.database, trace.run.id, self.kinds) if self._is_plain else len(self.apply(trace))
        )

    def apply(self, trace: Trace) -> list[Item]:
        with trace.database.lease():
            items = labels.items(trace.database, trace.run.id, self.kinds)
            if self._is_plain:
                return items
            step = min(int(self.step), trace.run.steps) if self.step.isdecimal() else trace.run.steps
            run, findings = trace.snapshot(step), audits.findings(trace.database, trace.run.id)
        items = [item for item in items if item.step <= step]
        if self.picked:
            picked = picking.decode(self.picked, run.units)
            items = [item for item in items if item.kind in ("unit", "update") and item.ref in picked]
        if self.source:
            return self._with_findings(items, run, findings)
        flagged = finding_views.by_version(findings, run.units, len(run.script))
        return [item for item in items if self._has_the_words(item) and self._fits(item, run, item.ref in flagged)]

    def _with_findings(self, items: Sequence[Item], run: Snapshot, findings: Sequence[Finding]) -> list[Item]:
        wanted = {name: getattr(self, name) or None for name in ("source", "judge", "stage", "kind", "cause")}
        known = {item.address for item in items}
        chosen = {
            next((address for address in checker.addresses(finding) if address in known), None)
            for finding in finding_views.select(findings, run, search=self.search, **wanted)
        }
        return [item for item in items if item.address in chosen and self._fits(item, run, flagged=True)]

    def _has_the_words(self, item: Item) -> bool:
        return all(word in f"{item.before} {item.text}".casefold() for word in self.search.casefold().split())

    def _fits(self, item: Item, run: Snapshot, flagged: bool) -> bool:
        if item.kind not in ("unit", "update"):
            about = (
                [run.messages[item.step].speaker]
                if item.kind == "message"
                else re.findall(rf"\b{re.escape(self.person)}\b", item.before)
            )
            return self.status in ("", "all") and self.person in ("", *about)
        unit = run.units[item.ref]
        has_status = self.status in ("", "all", unit.status) or (self.status == "flagged" and flagged)
        return has_status and self.person in ("", *unit.version.fact.people)
