"""A new run that begins as a copy of its parent's earlier steps."""

from memcore.model.conversation import Transcript
from memcore.model.record import digest
from memcore.model.run import Fork, Settings, Step, run_id
from memcore.store import writing
from memcore.store.database import Database


def add(database: Database, fork: Fork, transcript: Transcript, settings: Settings, amendment: Step | None) -> str:
    """Returns the new run's id, which is the same for equal forks. `amendment` is added to the last copied step."""
    key = transcript.key()
    run = digest(run_id(key, settings), fork.model_dump_json())
    names = {"run": run, "parent": fork.parent, "step": fork.step}
    with database.transaction() as connection:
        if not writing.create_run(connection, run, key, transcript, settings):
            return run
        if amendment:
            writing.insert_steps(connection, run, [amendment])
            for table in ("events", "versions"):  # the amendment's rows go after the step's own
                connection.execute(
                    f"UPDATE {table} SET position = position + "
                    f"(SELECT count(*) FROM {table} WHERE run = $parent AND step = $step - 1) WHERE run = $run",
                    names,
                )
        for table in writing.RUN_TABLES:
            connection.execute(
                f"INSERT INTO {table} SELECT * REPLACE ($run AS run) FROM {table} WHERE run = $parent AND step < $step",
                names,
            )
        connection.execute(
            "INSERT INTO calls SELECT * REPLACE ($run AS run, true AS cached, NULL AS cost) FROM calls "
            "WHERE run = $parent AND last_step < $step",
            names,
        )
        connection.execute(
            "UPDATE runs SET fork = ?, steps = ? WHERE id = ?", [fork.model_dump_json(), fork.step - 1, run]
        )
    return run
