"""Typed SQL can ask anything, and do nothing."""

import pytest

from memcore import MemLensError
from memcore.fronts.dashboard.sql import results
from memcore.store import sandbox
from memcore.store.examples import EXAMPLES
from memcore.store.rows import select
from tests.helpers import memlens, rows


def test_every_example_finds_something(faulty_trace):
    empty = [name for name, sql in EXAMPLES.items() if not select(faulty_trace.database, sql)]
    assert (len(EXAMPLES), empty) == (10, ["What each task of the large model cost"])


def test_the_example_count_of_findings_keeps_gold_and_notes_out(faulty_trace):
    errors = [finding for finding in faulty_trace.findings() if finding.source == "check" and not finding.is_note]
    counted = sandbox.query(faulty_trace.database, EXAMPLES["Findings by kind"])
    assert sum(count for _, count in counted.rows) == len(errors) < len(faulty_trace.findings())


def test_ids_are_links_and_labels_are_escaped(demo_trace):
    table = sandbox.query(
        demo_trace.database, "SELECT run, version, valid_from FROM units ORDER BY from_step, version", rows=1
    )
    [[_, version, day]] = results.cells(table)
    assert (version.address, day.text, table.is_cut) == (
        f"./memory?run={demo_trace.run.id}&unit=u1.1",
        "2025-01-13",
        True,
    )
    chart = results.figure(sandbox.Table(["a", "b"], [["<a href=x>", 1], ["y", 2]], False))
    assert chart.data[0].x == ("&lt;a href=x&gt;", "y")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("DELETE FROM runs", "only reads"),
        ("SELECT 1; DROP TABLE runs", "only reads"),
        ("WITH d AS (DELETE FROM runs RETURNING id) SELECT * FROM d", "read-only"),
        ("EXPLAIN ANALYZE COPY runs TO '{folder}/out.csv'", "cannot read or write files"),
        ("SELECT * FROM read_text('{folder}/mine.txt')", "cannot read or write files"),
        ("LOAD httpfs", "only reads"),
        ("SET enable_external_access = true", "only reads"),
        ("SELECT count(*) FROM range(1000000000000) a, range(1000) b", "after 3 seconds"),
        ("SELECT repeat('x', 2000000000), repeat('y', 2000000000)", "too much memory|after 3 seconds"),
        ("SELECT nothing FROM runs", "nothing"),
    ],
)
def test_what_it_cannot_do(workspace, demo_trace, tmp_path, sql, message):
    (tmp_path / "mine.txt").write_text("private")
    with pytest.raises(MemLensError, match=message):
        sandbox.query(demo_trace.database, sql.format(folder=tmp_path), seconds=3 if "seconds" in message else 60)
    assert len(workspace.runs()) == 1 and not (tmp_path / "out.csv").exists()


def test_the_command(workspace, demo_trace):
    assert rows(memlens("sql", "SELECT count(*) AS runs FROM runs", "--db", workspace.path)) == [{"runs": 1}]
    assert '"\'=1","-2"' in memlens("sql", "SELECT '=1', -2", "--format", "csv", "--db", workspace.path).stdout
