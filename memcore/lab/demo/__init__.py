"""The demo: a conversation with its recorded steps and audit, so that a first start needs no model.

project.py is a second demo. `python -m memcore.lab.demo` records them again.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memcore.formats import read_file
from memcore.lab.demo import project
from memcore.model.bookmarks import Bookmark
from memcore.model.conversation import Transcript
from memcore.model.findings import Audit
from memcore.model.links import link
from memcore.model.run import PLANTED, Settings, Step
from memcore.paths import APP_ROOT
from memcore.services.catalogue import Catalogue
from memcore.services.workspace import Workspace, database_of
from memcore.store import audits, bookmarks, catalogue, writing
from memcore.store.database import Database

DATA = APP_ROOT / "data"
TOUR, STOP = DATA / "tour.json", "tour{}"


@dataclass(frozen=True)
class Demo:
    with_faults: bool

    @property
    def recording(self) -> Path:
        """The recording's file, which has a line for each step and then one for the audit."""
        return DATA / "recorded" / ("faults.jsonl" if self.with_faults else "demo.jsonl")

    def story(self) -> Transcript:
        [story] = read_file(DATA / "demo.json")
        if not self.with_faults:
            return story
        return story.named(f"{story.conversation.id}, with planted faults").model_copy(update={"format": PLANTED})

    def recorded_steps(self) -> list[Step]:
        return [Step.model_validate_json(line) for line in self.recording.read_bytes().splitlines()[:-1]]

    def recorded_audit(self) -> Audit:
        return Audit.model_validate_json(self.recording.read_bytes().splitlines()[-1])

    def fresh_steps(self) -> Iterator[Step]:
        from memcore.memory.builtin.local import local_engine
        from memcore.memory.builtin.pipeline import runner
        from memcore.memory.builtin.planted import planted_in

        engine = planted_in(local_engine(Settings())) if self.with_faults else local_engine(Settings())
        return runner.run(self.story().conversation, Settings(), engine)

    def install(self, database: Database) -> str:
        """Stores the demo, unless it is there, and returns its run's id."""
        with database.lease():
            run = writing.open_run(database, self.story(), Settings())
            if not catalogue.find_run(database, run).steps:
                writing.append_steps(database, run, self.recorded_steps())
                audits.save(database, run, self.recorded_audit())
        return run


CLEAN, FAULTY = Demo(with_faults=False), Demo(with_faults=True)


def install(workspace: Workspace) -> None:
    """Installs both runs, and the tour as bookmarks. The clean run goes last, since a page opens the newest run."""
    database = database_of(workspace)
    faulty, clean = FAULTY.install(database), CLEAN.install(database)
    marks = []
    for number, stop in enumerate(json.loads(TOUR.read_bytes()), 1):
        runs = {"run": faulty if stop["with_faults"] else clean, "base": clean if stop["page"] == "compare" else None}
        address = link(stop["page"], **runs, **stop["parameters"])
        marks.append(Bookmark(id=STOP.format(number), address=address, note=stop["note"]))
    bookmarks.put_first(database, clean, marks)


def install_both(workspace: Workspace) -> None:
    with database_of(workspace).transaction():
        project.install(workspace)
        install(workspace)


def install_on_first_start(workspace: Workspace) -> None:
    """Installs the demo only once and only into an empty database, so that a deleted demo stays deleted."""
    with (database := database_of(workspace)).lease():
        if writing.claim(database, "dashboard_opened") and not Catalogue(workspace).count():
            install_both(workspace)
