"""Running a project's dialogue through several systems or configurations. Each such arm is a project of its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from memcore.analysis.compare.arms import Experiment
from memcore.model.conversation import Transcript
from memcore.model.errors import InputError
from memcore.model.projects import MAX_PROJECT_CHARACTERS
from memcore.model.record import digest
from memcore.model.run import Run, Settings
from memcore.model.systems import System
from memcore.services import systems
from memcore.services.projects import mirroring
from memcore.services.projects.project import Project, names
from memcore.services.workspace import database_of, methods_of, permits_of
from memcore.store import arms as stored
from memcore.store import catalogue
from memcore.store.reading import Trace

OURS = "memlens"
"""The name of our own pipeline, where a system is named."""
MAX_LABEL_CHARACTERS = 40


@dataclass(frozen=True)
class Arm:
    label: str
    settings: Settings

    def __post_init__(self) -> None:
        if not (0 < len(self.label.strip()) <= MAX_LABEL_CHARACTERS and self.label.isprintable()):
            raise InputError(f"An arm's label must have from 1 to {MAX_LABEL_CHARACTERS} printable characters.")

    @classmethod
    def of(cls, system: System | None) -> "Arm":
        """With no system, it is our pipeline as it comes."""
        label = (system.label or system.kind.lower()) if system else OURS
        return cls(label, Settings(system=system))


class Opened(NamedTuple):
    runs: list[Run]
    """Arm after arm. Their new steps are still to be made."""
    without_dialogue: list[str]
    """The users who were left out."""


def parse(specification: str, batch: int | None = None) -> Arm:
    """Reads an arm as `systems.parse` reads a system. The configuration of OURS has fields of `Settings`."""
    label, name, config, python = systems.split(specification)
    if name.lower() != OURS:
        return Arm.of(systems.parse(specification).model_copy(update={"batch": batch}))
    given = systems.read_config(Path(config)) if config else {}
    if python or "system" in given:
        raise InputError(f'"{specification}": {OURS} is our own pipeline, and takes no interpreter or other system.')
    try:
        return Arm(label or OURS, Settings.model_validate(given))
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(": ".join([config, *map(str, fault["loc"]), f"{fault['msg']}."])) from None


def open_arms(
    project: Project, arms: Sequence[Arm], users: int | None = None, *, with_baseline: bool = False
) -> Opened:
    """Makes these arms the project's latest experiment, on all its users or on a sample that is always the same.

    `with_baseline` adds those users' own runs to the result, since they will need an audit too.
    """
    workspace, database = project.workspace, database_of(project.workspace)
    if source := source_of(project):
        raise InputError(f'"{project.name}" is an arm of an experiment on "{source}". Use that project.')
    if twice := [label for label, times in Counter(arm.label for arm in arms).items() if times > 1]:
        raise InputError(
            f'Two arms have the label "{twice[0]}". Give each its own, as in old=mem0 and new=mem0,a.json.'
        )
    for system in filter(None, (arm.settings.system for arm in arms)):
        permits_of(workspace).grant(system)
        methods_of(workspace, system)  # so that a system that cannot be loaded leaves no empty runs
    with database.transaction():
        transcripts, without_dialogue = _dialogues(project, users)
        runs = {
            arm.label: mirroring.mirror(database, _project_for(project, arm), transcripts, arm.settings) for arm in arms
        }
        stored.record(database, project.name, runs)
        opened = catalogue.find_runs(database, [id for own in runs.values() for id in own])
    if with_baseline:
        chosen = {run.conversation for run in opened}
        opened += [run for run in project.runs() if run.conversation in chosen]
    return Opened(opened, without_dialogue)


def latest(project: Project, *, with_baseline: bool = False) -> Experiment | None:
    """The project's latest experiment. `with_baseline` puts the project itself first."""
    return Experiment.read(database_of(project.workspace), project.name, with_baseline=with_baseline)


def source_of(project: Project) -> str | None:
    """If the project is an arm, the project that its experiment was made on."""
    return stored.source_of(database_of(project.workspace), project.name)


def _dialogues(project: Project, most: int | None) -> tuple[list[Transcript], list[str]]:
    """Users are drawn in the order of a hash of their names, so a larger sample contains a smaller one."""
    transcripts, without_dialogue = list[Transcript](), list[str]()
    for run in sorted(project.runs(), key=lambda run: digest(run.conversation)):
        if not run.has_dialogue:
            without_dialogue.append(run.conversation)
        elif len(transcripts) != most:
            if transcript := mirroring.transcript_of(Trace(database_of(project.workspace), run)):
                transcripts.append(transcript)
            else:
                without_dialogue.append(run.conversation)
    if not transcripts:
        raise InputError(f'No user of "{project.name}" has any dialogue. Import their messages with their memories.')
    return sorted(transcripts, key=lambda each: each.conversation.id), sorted(without_dialogue)


def _project_for(source: Project, arm: Arm) -> str:
    """The arm's earlier project if that has the same settings, and otherwise a name that no project has."""
    database = database_of(source.workspace)
    for name in stored.projects(database, source.name, arm.label):
        if all(run.settings == arm.settings for run in source.within(project=name).runs()):
            return name
    taken = names(source.workspace)
    endings = (f"/{arm.label.strip()}" + (f"-{number}" if number > 1 else "") for number in count(1))
    candidates = (source.name[: MAX_PROJECT_CHARACTERS - len(ending)] + ending for ending in endings)
    return next(name for name in candidates if name not in taken)
