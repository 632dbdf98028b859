"""The verdict on each memory that is still live. The other scores count ended versions, so a deletion mends none."""

from collections.abc import Iterator

from memcore.analysis.audit.scores import Ratio
from memcore.analysis.compare import memories
from memcore.analysis.compare.side import Side
from memcore.model.findings import Judgement
from memcore.model.projects import FLAGGED

RATIO = Ratio("live_flagged", "updating", "upkeep", lambda judgement: judgement.verdict == "flagged")


def judgements(side: Side, shared: frozenset[int], judge: str) -> Iterator[Judgement]:
    """One for each live memory that the judge could read. A merged memory has its parts' faults."""
    flagged = {
        finding.version
        for finding in side.findings
        if (finding.judge, finding.source) == (judge, "check") and finding.severity in FLAGGED and not finding.question
    }
    for unit in side.whole.units.values():
        if unit.id in flagged and unit.ending and unit.ending.status == "merged":
            flagged.add(unit.ending.successor)
    own = [each for each in side.judgements if each.judge == judge and each.measure in ("support", "upkeep")]
    read = {each.item for each in own} - {each.item for each in own if each.verdict == "unchecked"}
    for unit in memories.live_in(side.whole, shared):
        if unit.id in flagged or unit.id in read:
            verdict = "flagged" if unit.id in flagged else "supported"
            yield Judgement(
                source="check", judge=judge, measure="upkeep", item=unit.id, step=unit.version.step, verdict=verdict
            )
