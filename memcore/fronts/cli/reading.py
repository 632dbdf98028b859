"""The options that say how files are to be read, which `replay` and `import` share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from memcore.formats.choices import Cast
from memcore.formats.context import Context
from memcore.formats.hints import MEANINGS, Hint, Kind, UnknownFieldsError
from memcore.formats.sources import Source
from memcore.fronts.cli.options import emit, pairs
from memcore.model.errors import AmbiguousDateError, InputError
from memcore.services.importing import preview as previews
from memcore.services.importing.survey import Choices, Contents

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
    click.option("--skip-faulty", is_flag=True, help="Report and leave out a chat that cannot be read, and continue."),
    click.option("--as", "kind", type=click.Choice(list(MEANINGS)), help="What the (last) file is, if misdetected."),
    click.option(
        "--field",
        "fields",
        metavar="MEANING=FIELD",
        multiple=True,
        callback=pairs("text=body"),
        help='For a table or JSON of your own, as in "text=turns.body" or "memory=note". May be repeated.',
    ),
    click.option(
        "--encoding", metavar="NAME", help="The (last) file's encoding, such as windows-1250, if misdetected."
    ),
]


@dataclass(frozen=True)
class Reading:
    context: Context
    choices: Choices
    hint: Hint
    encoding: str | None

    def sources(self, paths: Sequence[Path]) -> list[Source]:
        return [*map(Source.at, paths[:-1]), Source.at(paths[-1], self.encoding)]

    def contents(self, read: Callable[[Context, Hint], Contents]) -> Contents:
        """Reads the files and reports what was skipped. With --preview, it prints the preview and exits."""
        try:
            contents = read(self.context, self.hint).chosen(self.choices)
        except AmbiguousDateError as error:
            raise InputError(f"{error} Use --day-first or --month-first.") from None
        except UnknownFieldsError as error:
            advice = "Say which is which, as in --field text=NAME --field speaker=NAME, or --field memory=NAME."
            raise InputError(f"{error} {advice}") from None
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
        user: str | None, day_first: bool | None, skip_faulty: bool, kind: Kind | None, fields: dict[str, str],
        encoding: str | None, **others: Any,
    ) -> None:  # fmt: skip
        choices = Choices(pick, Cast(person, assistant, user), as_sessions)
        context = Context(day_first, skip_faulty, preview)
        command(reading=Reading(context, choices, Hint(kind, fields), encoding), **others)

    for option in reversed(_OPTIONS):
        option(with_reading)
    return with_reading
