"""The change that is likeliest to fix a finding, or to carry out a reviewer's correction."""

from collections.abc import Mapping

from memcore.model.edits import Edit
from memcore.model.findings import Finding
from memcore.model.kinds import KINDS
from memcore.model.labels import Item, Label
from memcore.model.units import Unit


def for_finding(finding: Finding, units: Mapping[str, Unit], evidence: str) -> Edit | None:
    """`evidence` is the text of the finding's first span. Returns None if no single edit would help."""
    fault, version = finding.cause or finding.kind, finding.version
    related = next((units[id] for id in finding.related if id in units), None)
    if fault in ("omitted", "gated_out"):
        return Edit(action="keep", target=finding.evidence[0].message, text=evidence) if evidence else None
    repair = None if finding.cause else KINDS[finding.kind].repair
    if repair == "remove_unit" and version:
        return Edit(action="remove_unit", target=version)
    if (repair == "correct_unit" or fault == "distorted") and (target := version or (related and related.id)):
        has_no_answer = finding.source == "gold" and finding.question and finding.gold is None
        return Edit(action="remove_unit" if has_no_answer else "correct_unit", target=target)
    if fault in ("bad_merge", "lost_in_merge") and (target := version or (related and related.id)):
        return _undo_merge(units[target], units, finding)
    if fault == "pruned" and related:
        return Edit(action="pin", target=related.id)
    if fault == "wrongly_retired" and related:
        return Edit(action="keep_apart", target=related.id)
    if fault == "wrongly_superseded" and related and related.ending and related.ending.successor:
        return Edit(action="keep_apart", target=related.ending.successor)
    if fault == "conflict" and version and related:
        return Edit(action="replace", target=version, other=related.id)
    if fault in ("stale", "not_updated", "missed_update") and (old := units.get(version or "") or related):
        return _update(finding, old, units)
    return None


def for_a_system(edit: Edit) -> Edit | None:
    """The nearest change that another memory system can be told to make. It decides the rest itself."""
    if edit.action == "replace":
        return Edit(action="remove_unit", target=edit.other)
    return edit if edit.action in ("correct_unit", "remove_unit") else None


def for_label(label: Label, item: Item) -> Edit | None:
    if not label.correction or item.kind not in ("unit", "update", "message"):
        return None
    return Edit(action="add_unit" if item.kind == "message" else "correct_unit", target=item.ref, text=label.correction)


def _update(finding: Finding, old: Unit, units: Mapping[str, Unit]) -> Edit | None:
    """Replaces the old unit with the one that was made from the later words."""
    for unit in units.values():
        is_news = any(span.overlap(said) for span in unit.sources for said in finding.evidence[-1:])
        if is_news and len(unit.version.parents) < 2 and old.is_live_at(unit.version.step - 1):
            return Edit(action="replace", target=unit.id, other=old.id)
    return None


def _undo_merge(merged: Unit, units: Mapping[str, Unit], finding: Finding) -> Edit | None:
    """Undoes a merge. If consolidation made it, the lost part is pinned, which keeps that part from being combined."""
    parts = [units[id] for id in merged.version.parents]
    if len(parts) == 2 and parts[1].version.step == merged.version.step:
        return Edit(action="keep_apart", target=merged.id)
    lost = (part for part in parts if any(span.overlap(said) for span in part.sources for said in finding.evidence))
    return next((Edit(action="pin", target=part.id) for part in lost), None)
