"""A project is the runs of one product, with a run for each user."""

from datetime import date

from memcore.model.errors import InputError
from memcore.model.kinds import Kind, Severity
from memcore.model.record import Record

DEFAULT_PROJECT = "default"
MAX_PROJECT_CHARACTERS = 100
FLAGGED: tuple[Severity, ...] = ("unsafe", "false", "outdated")
"""A live memory counts as flagged if it has a finding of one of these severities."""


def checked_name(project: str) -> str:
    if not (0 < len(name := project.strip()) <= MAX_PROJECT_CHARACTERS and name.isprintable()):
        raise InputError(f"A project's name must have from 1 to {MAX_PROJECT_CHARACTERS} printable characters.")
    return name


class Scope(Record):
    """The live memories of a project, or those that pass a filter. Each user counts by their newest run."""

    project: str = DEFAULT_PROJECT
    user: str | None = None
    tag: str | None = None
    value: str | None = None
    """The value that `tag` must have. None means the memories that lack the tag."""
    since: date | None = None
    until: date | None = None
    """The first and the last day on which the memory may have been stored."""
    severity: Severity | None = None
    kind: Kind | None = None

    @property
    def is_by_findings(self) -> bool:
        return bool(self.severity or self.kind)


class Health(Record):
    """What the local judge makes of some live memories."""

    group: str | None
    users: int
    memories: int
    flagged: int
    unchecked: int
    """The memories with no flag that the judge has not read yet, or could not read."""
    interval: tuple[float, float] | None
    """The 95% interval of the flagged share, with a user as the unit. None for fewer than two users."""
    severities: dict[Severity, int]
    """The flagged memories, by their worst finding."""
    kinds: dict[Kind, int]
    """How many memories have a finding of each kind, notes included, and how many searches."""

    @property
    def flagged_share(self) -> float:
        return self.flagged / (self.memories or 1)

    @property
    def unchecked_share(self) -> float:
        return self.unchecked / (self.memories or 1)
