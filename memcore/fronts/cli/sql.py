"""`memlens sql`."""

from pathlib import Path

import click

from memcore.formats import delimited
from memcore.fronts.cli.options import database_option, emit, open_workspace
from memcore.model.errors import InputError
from memcore.model.sql import MAX_ROWS, MAX_SECONDS
from memcore.services.catalogue import Catalogue


@click.command(context_settings={"show_default": True})
@click.argument("query")
@database_option
@click.option("--format", "form", type=click.Choice(["jsonl", "csv"]), default="jsonl")
@click.option("--rows", type=click.IntRange(1, 10**7), default=MAX_ROWS, help="The maximum number of rows.")
@click.option("--seconds", type=click.IntRange(1, 86_400), default=MAX_SECONDS, help="The time limit.")
def sql(query: str, db: Path | None, form: str, rows: int, seconds: int) -> None:
    """Run a read-only query, and print a line for each row. docs/trace.md has the views."""
    table = Catalogue(open_workspace(db)).query(query, seconds=seconds, rows=rows)
    if form == "csv":
        click.echo(delimited.write(table.columns, table.rows), nl=False)
    elif len(set(table.columns)) < len(table.columns):
        raise InputError("Two columns have the same name. Rename one with AS.")
    for row in table.rows if form == "jsonl" else ():
        emit(dict(zip(table.columns, row, strict=True)))
    if table.is_cut:
        click.echo(f"There are more than these {rows:,} rows. --rows raises the limit.", err=True)
