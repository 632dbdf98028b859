"""A run's refined map, and the data that a map is made from. Versions are in the order of `Trace.units`."""

from collections.abc import Sequence

from memcore.model.dots import Dot
from memcore.store.reading import Trace
from memcore.store.rows import insert, select, tuples


def dots(trace: Trace, step: int) -> list[Dot]:
    query = """
        SELECT id, field[1], v.step, field[2]::DATE, coalesce(field[3], ''), coalesce(status, 'live'), successor
        FROM (SELECT *, fact ->> ['$.text', '$.said_on', '$.people[#-1]'] AS field FROM versions WHERE run = $1) v
        LEFT JOIN (FROM endings WHERE run = $1 AND step <= $2) e ON e.version = v.id
        WHERE v.step <= $2 ORDER BY v.step, v.position
    """
    return list(map(Dot._make, tuples(trace.database, query, trace.run.id, step)))


def of_run(trace: Trace) -> tuple[list[tuple[float, float]], int]:
    """Returns the stored points, which are those of the oldest versions, and the total number of versions."""
    query = """
        SELECT coalesce(list((x, y) ORDER BY step, position) FILTER (x IS NOT NULL), []) AS points, count(*) AS count
        FROM versions v LEFT JOIN positions p ON p.run = v.run AND p.version = v.id WHERE v.run = ?
    """
    [row] = select(trace.database, query, trace.run.id)
    return row["points"], row["count"]


def sources(trace: Trace) -> tuple[list[str], list[bytes]]:
    query = "SELECT text, embedding FROM versions WHERE run = ? ORDER BY step, position"
    rows = select(trace.database, query, trace.run.id)
    return [row["text"] for row in rows], [row["embedding"] for row in rows]


def replace(trace: Trace, versions: Sequence[str], points: Sequence[Sequence[float]]) -> None:
    """Stores the points, unless some of these versions have been deleted in the meantime."""
    run = trace.run.id
    with trace.database.transaction() as connection:
        if list(trace.units_by_id())[: len(versions)] == list(versions):
            connection.execute("DELETE FROM positions WHERE run = ?", [run])
            rows = ({"run": run, "version": id, "x": x, "y": y} for id, (x, y) in zip(versions, points, strict=True))
            insert(connection, "positions", rows)
