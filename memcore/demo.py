"""The demo: a story, and the trace that the pipeline made of it, so that a first start needs no model.

`python -m memcore.demo` makes the trace again.
"""

from collections.abc import Iterator

from memcore.model.conversation import Transcript
from memcore.model.run import Settings, Step
from memcore.paths import APP_ROOT
from memcore.readers import read_file
from memcore.store import reading, writing
from memcore.store.database import Database

STORY = APP_ROOT / "data" / "demo.json"
TRACE = APP_ROOT / "data" / "demo.trace.jsonl"


def story() -> Transcript:
    return read_file(STORY)[0]


def recorded_steps() -> list[Step]:
    return [Step.model_validate_json(line) for line in TRACE.read_bytes().splitlines()]


def fresh_steps() -> Iterator[Step]:
    from memcore.engines.local import local_engine
    from memcore.pipeline.memory import Memory
    from memcore.pipeline.runner import Runner

    engine = local_engine(Settings())
    return Runner(story().conversation, Settings(), engine, Memory(engine.terms)).steps()


def install(database: Database) -> str:
    """Adds the demo, and returns its run's id."""
    with database.lease():
        run = writing.open_run(database, story(), Settings())
        writing.append_steps(database, run, recorded_steps())
    return run


def install_on_first_start(database: Database) -> None:
    """Only into an empty database, and only once, so that a deleted demo stays deleted."""
    with database.lease():
        if writing.claim(database, "dashboard_opened") and not reading.list_runs(database):
            install(database)


if __name__ == "__main__":
    TRACE.write_text("".join(step.model_dump_json() + "\n" for step in fresh_steps()), encoding="utf-8")
