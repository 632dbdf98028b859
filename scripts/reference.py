"""Writes docs/commands.md from the commands' own help. A test checks that the page is up to date."""

from collections.abc import Iterator
from pathlib import Path

import click

from memcore.fronts.cli import memlens

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

JSON goes to stdout, a line for each item. Later releases may add keys to it. Progress and errors go to stderr.
`scripts/reference.py` writes this page.

| Exit status | Means |
|---|---|
| 1 | Bad input, or an unusable database. One message names the cause, and nothing from that file is stored. |
| 2 | A wrong option or argument |
| 3 | A `--fail-if` condition holds |
| 4 | A large model failed at some steps or items |
"""


def sections(command: click.Command, name: str, parent: click.Context | None = None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=110, **command.context_settings)
    yield f"## `{context.command_path}`\n\n```text\n{command.get_help(context)}\n```\n"
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from sections(command.get_command(context, child), child, context)


def page() -> str:
    return "\n".join([INTRODUCTION, *sections(memlens, "memlens")])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
