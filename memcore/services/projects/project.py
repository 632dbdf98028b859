"""Opening a project, and its figures."""

from dataclasses import dataclass

from memcore.analysis import intervals
from memcore.model.errors import InputError
from memcore.model.kinds import Kind
from memcore.model.projects import FLAGGED, Health, Scope
from memcore.model.run import Run
from memcore.services.workspace import Workspace, database_of
from memcore.store import catalogue, health
from memcore.store.health import Period


def names(workspace: Workspace) -> dict[str, int]:
    """How many users each project has. The project with the newest run comes first."""
    return health.projects(database_of(workspace))


def open_project(workspace: Workspace, name: str) -> "Project":
    if name not in (known := names(workspace)):
        others = f"It has: {', '.join(list(known)[:20])}." if known else "It has no runs."
        raise InputError(f'There is no project "{name}" in {workspace.path}. {others}')
    return Project(workspace, Scope(project=name))


@dataclass(frozen=True)
class Project:
    """A project, or the part of it in `scope`."""

    workspace: Workspace
    scope: Scope

    @property
    def name(self) -> str:
        return self.scope.project

    def within(self, **conditions: object) -> "Project":
        return Project(self.workspace, Scope.model_validate(self.scope.model_dump() | conditions))

    def runs(self) -> list[Run]:
        """The run that counts for each user, in the order of their names."""
        with (database := database_of(self.workspace)).lease():
            return catalogue.find_runs(database, [row["run"] for row in health.members(database, self.scope)])

    def tags(self) -> dict[str, int]:
        """The names of its memories' tags, each with its number of values."""
        return health.tags(database_of(self.workspace), self.name)

    def health(self) -> Health:
        """Its users include those who have no memories."""
        with database_of(self.workspace).lease():
            users, found = names(self.workspace).get(self.name, 0), self.health_by()
        nothing: dict[str, object] = {
            "memories": 0,
            "flagged": 0,
            "unchecked": 0,
            "interval": None,
            "severities": {},
            "kinds": {},
        }
        whole = found[0] if found else Health.model_validate(nothing | {"group": None, "users": 0})
        is_unfiltered = self.scope == Scope(project=self.name)
        return whole.model_copy(update={"group": self.name, "users": users if is_unfiltered else whole.users})

    def health_by(self, *, tag: str | None = None, period: Period | None = None) -> list[Health]:
        """A group for each value of a tag, or for each period. The memories that have neither come last, under None."""
        with (database := database_of(self.workspace)).lease():
            groups = health.sums(database, self.scope, tag=tag, period=period)
            kinds = health.kinds(database, self.scope, tag=tag, period=period)
        return [health_of(sums, kinds[sums.group]) for sums in groups]


def health_of(sums: health.Sums, kinds: dict[Kind, int]) -> Health:
    return Health(
        group=sums.group,
        users=sums.users,
        memories=sums.memories,
        flagged=sums.flagged,
        unchecked=sums.unchecked,
        interval=intervals.of_flagged_share(sums),
        severities=dict(zip(FLAGGED, sums.by_rank, strict=True)),
        kinds=kinds,
    )
