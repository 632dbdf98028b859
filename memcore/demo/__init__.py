"""The demo: a story, and what the pipeline and the audit made of it, so that a first start needs no model.

`python -m memcore.demo` records it again.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memcore.model.conversation import Transcript
from memcore.model.findings import Audit
from memcore.model.run import Settings, Step
from memcore.paths import APP_ROOT
from memcore.readers import read_file
from memcore.store import audits, reading, writing
from memcore.store.database import Database

DATA = APP_ROOT / "data"


@dataclass(frozen=True)
class Demo:
    with_faults: bool

    @property
    def recording(self) -> Path:
        """A line for each step, and then one for the audit."""
        return DATA / "recorded" / ("faults.jsonl" if self.with_faults else "demo.jsonl")

    def story(self) -> Transcript:
        [story] = read_file(DATA / "demo.json")
        return story.named(story.conversation.id + ", with planted faults" * self.with_faults)

    def recorded_steps(self) -> list[Step]:
        return [Step.model_validate_json(line) for line in self.recording.read_bytes().splitlines()[:-1]]

    def recorded_audit(self) -> Audit:
        return Audit.model_validate_json(self.recording.read_bytes().splitlines()[-1])

    def fresh_steps(self) -> Iterator[Step]:
        from memcore.demo import faults
        from memcore.engines.local import local_engine
        from memcore.pipeline import runner

        engine = faults.planted_in(local_engine(Settings())) if self.with_faults else local_engine(Settings())
        return runner.run(self.story().conversation, Settings(), engine)

    def install(self, database: Database) -> str:
        """Adds it, and returns its run's id."""
        with database.lease():
            run = writing.open_run(database, self.story(), Settings())
            writing.append_steps(database, run, self.recorded_steps())
            audits.save(database, run, self.recorded_audit())
        return run


CLEAN, FAULTY = Demo(with_faults=False), Demo(with_faults=True)


def install(database: Database) -> None:
    """The clean run last, since a page opens on the newest."""
    for demo in (FAULTY, CLEAN):
        demo.install(database)


def install_on_first_start(database: Database) -> None:
    """Only into an empty database, and only once, so that a deleted demo stays deleted."""
    with database.lease():
        if writing.claim(database, "dashboard_opened") and not reading.list_runs(database):
            install(database)
