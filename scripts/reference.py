"""Writes docs/commands.md from the commands' own help. A test checks that the page is up to date."""

from collections.abc import Iterator
from pathlib import Path

import click

from memcore.cli import memlens

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

JSON goes to stdout, a line for each item. Progress and errors go to stderr. Bad input ends with status 1
and one message, and stores nothing from that file. `scripts/reference.py` writes this page.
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
