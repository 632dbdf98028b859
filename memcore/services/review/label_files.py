"""Labels as a file, each with the store's own id for its memory."""

from collections.abc import Sequence

from memcore.analysis.review import exchange
from memcore.analysis.review.cases import OF_VERSIONS
from memcore.model.labels import Label
from memcore.services.workspace import Workspace, database_of
from memcore.store import repairs


def write(workspace: Workspace, labels: Sequence[Label], form: str) -> bytes:
    """`form` is "csv" or "jsonl"."""
    places = {(label.run, label.ref) for label in labels if label.kind in OF_VERSIONS}
    ids = {each.place: each.id for each in repairs.versions_at(database_of(workspace), places) if each.id}
    return exchange.to_csv(labels, ids) if form == "csv" else exchange.to_jsonl(labels, ids)
