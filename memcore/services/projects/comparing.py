"""Comparing two projects, or two values of a tag."""

from memcore.analysis.compare.group import Group
from memcore.analysis.compare.projects import GroupComparison
from memcore.model.errors import InputError
from memcore.services.projects.project import Project
from memcore.services.workspace import Workspace, database_of
from memcore.store import catalogue, groups


def group_of(project: Project) -> Group:
    return Group.read(database_of(project.workspace), project.scope)


def compare(first: Project, second: Project) -> GroupComparison:
    with database_of(first.workspace).lease():
        return GroupComparison(group_of(first), group_of(second))


def compare_values(project: Project, tag: str, first: str, second: str) -> GroupComparison:
    known = values(project, tag)
    for value in (first, second):
        if value not in known:
            others = f"Its values are: {', '.join(known[-20:])}." if known else "None has that tag."
            raise InputError(f'No live memory in the project "{project.name}" has {tag} "{value}". {others}')
    return compare(project.within(tag=tag, value=first), project.within(tag=tag, value=second))


def values(project: Project, tag: str) -> list[str]:
    """The values that the tag has on live memories, in the order of their first days."""
    return groups.values_of(database_of(project.workspace), project.scope, tag)


def is_run(workspace: Workspace, name: str) -> bool:
    return bool(name and catalogue.list_runs(database_of(workspace), only=name))
