"""A filter on a run's items. The Memory and Errors pages pass theirs to Annotate in the URL."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import get_args

from memcore.analysis.review import checker
from memcore.analysis.review.cases import OF_VERSIONS
from memcore.fronts.dashboard.unit_filter import UnitFilter
from memcore.fronts.html import findings as finding_views
from memcore.fronts.html import legend
from memcore.fronts.html.units import has_words
from memcore.model.findings import LOCAL_JUDGE, Finding
from memcore.model.labels import Item, ItemKind
from memcore.model.snapshot import Snapshot
from memcore.services.review.reviews import Review
from memcore.services.traces import TraceView

KINDS: dict[ItemKind, str] = {
    "unit": "Memories",
    "update": "Updates",
    "answer": "Answers",
    "message": "Messages",
    "gold": "Gold answers",
}
SOURCES = {"check": "flagged by the checks", "gold": "that disagree with gold"}


@dataclass(frozen=True)
class Filter:
    items: str = ""
    """Comma-separated kinds of item. If it is empty, the other fields decide the kinds."""
    search: str = ""
    person: str = ""
    status: str = ""
    step: str = ""
    picked: str = ""
    """Versions from a lasso on the map."""
    source: str = ""
    """If set, keeps only items with a finding from this source. The next four fields narrow those findings."""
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
            f"according to {self.judge}" if self.judge not in ("", LOCAL_JUDGE) else "",
            self.stage and f"in {self.stage}",
            *(look.label for kind, look in legend.KINDS.items() if kind == self.kind),
            *(look.label.lower() for cause, look in legend.CAUSES.items() if cause == self.cause),
        ]
        return " · ".join(filter(None, [kinds, *parts]))

    @property
    def _filters_only_by_kind(self) -> bool:
        return self == Filter(items=self.items)

    def count(self, trace: TraceView) -> int:
        return Review(trace).count_items(self.kinds) if self._filters_only_by_kind else len(self.apply(trace))

    def apply(self, trace: TraceView) -> list[Item]:
        with trace.lease():
            items = Review(trace).items(self.kinds)
            if self._filters_only_by_kind:
                return items
            step = min(int(self.step), trace.run.steps) if self.step.isdecimal() else trace.run.steps
            run, findings = trace.snapshot(step), trace.findings()
            flagged = run.units if self.source else finding_views.by_version(findings, run.units, len(run.script))
            on_units = UnitFilter(self.status or "all", self.person or None, self.picked or None)
            units = {unit.id for unit in on_units.apply(trace, step, run.units, flagged)}
        items = [item for item in items if item.step <= step and (item.kind in OF_VERSIONS or not self.picked)]
        if self.source:
            items = self._with_findings(items, run, findings)
        else:
            items = [item for item in items if has_words(f"{item.before} {item.text}", self.search)]
        return [item for item in items if (item.ref in units if item.kind in OF_VERSIONS else self._fits(item, run))]

    def _with_findings(self, items: Sequence[Item], run: Snapshot, findings: Sequence[Finding]) -> list[Item]:
        wanted = {name: getattr(self, name) or None for name in ("source", "judge", "stage", "kind", "cause")}
        known = {item.address for item in items}
        chosen = {
            next((address for address in checker.addresses(finding) if address in known), None)
            for finding in finding_views.select(findings, run, search=self.search, **wanted)
        }
        return [item for item in items if item.address in chosen]

    def _fits(self, item: Item, run: Snapshot) -> bool:
        """Applies the status and person filters to a message or an answer, neither of which has a status."""
        about = (
            [run.messages[item.step].speaker]
            if item.kind == "message"
            else re.findall(rf"\b{re.escape(self.person)}\b", item.before)
        )
        return self.status in ("", "all") and self.person in ("", *about)
