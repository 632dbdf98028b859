"""The options that say how files are to be read, which `replay` and `import` share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click

from memcore.cli.options import emit
from memcore.importing.survey import Choices, Contents
from memcore.model.errors import AmbiguousDateError, InputError
from memcore.readers.choices import Cast
from memcore.readers.context import Context
from memcore.views import preview as previews

_REPEATED: dict[str, Any] = {"multiple": True, "metavar": "SPEAKER"}
_OPTIONS = [
    click.option("--preview", is_flag=True, help="Show the format, speakers, dates and what is skipped, and stop."),
    click.option(
        "--pick",
        metavar="WHICH",
        multiple=True,
        help='Only these chats: a name, part of one, or numbers from the preview, as in "3-7". May be repeated.',
    ),
    click.option("--as-sessions", metavar="NAME", help="Take the chats as the sessions of one conversation, NAME."),
    click.option("--person", help="This speaker is a person. May be repeated.", **_REPEATED),
    click.option("--assistant", help="This speaker is an assistant. May be repeated.", **_REPEATED),
    click.option("--user", metavar="NAME", help='The name of the speaker whom the file only calls "User".'),
    click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024, if the file does not show."),
    click.option("--skip-faulty", is_flag=True, help="Report and leave out a chat that cannot be read, and go on."),
]


@dataclass(frozen=True)
class Reading:
    context: Context
    choices: Choices

    def contents(self, read: Callable[[Context], Contents]) -> Contents:
        """Ends the command, if it is only to preview."""
        try:
            contents = read(self.context).chosen(self.choices)
        except AmbiguousDateError as error:
            raise InputError(f"{error} Use --day-first or --month-first.") from None
        summary = previews.summarize(contents)
        for note in [*(f"Skipped. {each}" for each in contents.skipped), *summary.warnings]:
            click.echo(note, err=True)
        if self.context.is_preview:
            emit(summary.model_dump(mode="json"))
            click.get_current_context().exit()
        return contents


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them on as one argument, `reading`."""

    @wraps(command)
    def with_reading(
        *, preview: bool, pick: Sequence[str], as_sessions: str | None, person: Sequence[str], assistant: Sequence[str],
        user: str | None, day_first: bool | None, skip_faulty: bool, **others: Any,
    ) -> None:  # fmt: skip
        choices = Choices(pick, Cast(person, assistant, user), as_sessions)
        command(reading=Reading(Context(day_first, skip_faulty, preview), choices), **others)

    for option in reversed(_OPTIONS):
        option(with_reading)
    return with_reading
