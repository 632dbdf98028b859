"""Records the demos, with the real pipeline and the real audit."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from memcore.analysis.audit.auditor import audit
from memcore.lab.demo import CLEAN, FAULTY, project
from memcore.model.record import Record
from memcore.model.snapshot import Snapshot
from memcore.services.workspace import Workspace


@click.command()
@click.argument("only", required=False, type=click.Choice(["conversation", "project"]))
def record(only: str | None) -> None:
    """Record both demos again, or only one."""
    os.environ["MEMLENS_FLOAT32"] = "1"  # so that every processor makes the same decisions
    if only != "project":
        for demo in (CLEAN, FAULTY):
            steps = list(demo.fresh_steps())
            _write(demo.recording, (*steps, audit(Snapshot.of(demo.story(), steps))))
    if only != "conversation":
        with TemporaryDirectory() as folder:
            _write(project.RECORDING, project.audit_afresh(Workspace(Path(folder) / "demo.duckdb")))


def _write(path: Path, records: Iterable[Record]) -> None:
    path.write_text("".join(f"{each.model_dump_json()}\n" for each in records), encoding="utf-8")


record()
