"""Detects which system's memories a file holds, and reads those that are a plain list or a database."""

from collections.abc import Mapping
from itertools import chain
from types import ModuleType

from memcore import formats
from memcore.formats import sqlite, systems, tables, traces
from memcore.formats.context import Context
from memcore.formats.hints import UnknownFieldsError
from memcore.formats.sources import Source
from memcore.formats.systems import claude_mem, events, halumem_verdicts, lists, mem0_history, notes
from memcore.model.errors import InputError
from memcore.model.history import History


def recognises(source: Source) -> bool:
    if sqlite.recognises(source) or traces.recognises(source):
        return True
    return system_of(source) is not None or is_list(source, is_alone=True)


def system_of(source: Source) -> ModuleType | None:
    """Returns the module that reads this file's records, or None if they are not memories."""
    if not source.has_records or (first := next(records := source.records(Context()), None)) is None:
        return None
    if events.is_among(chain([first], records)):
        return events
    if lists.is_of_a_system(first):  # tried first, since Mem0's looser test would match too
        return lists
    return next((each for each in (halumem_verdicts, *systems.FORMATS, lists) if each.recognises(first)), None)


def is_list(source: Source, *, is_alone: bool) -> bool:
    """Whether a text file is a list of memories. If it came with other files, any text that is not a dialogue is."""
    if source.has_records:
        return False
    if notes.has_title(source):
        return True
    if formats.is_dialogue(source):
        return False
    return not is_alone or notes.recognises(source) or _has_header(source, lists.fit)


def as_list(source: Source, context: Context, named_fields: Mapping[str, str]) -> list[History]:
    layout = lists.with_named_fields(named_fields) if named_fields else None
    fit = layout.fit if layout else lists.fit
    if source.has_records:
        records = list(source.records(context))
    elif _has_header(source, fit):
        records = list(tables.records(source, context, fit))
    elif tables.is_table(source) or named_fields:
        raise UnknownFieldsError(source.name, tables.columns(source))
    else:
        records = notes.read(source, context)
    return unless_empty(lists.histories(records, source.stem, layout), source.name, context)


def _has_header(source: Source, fit: tables.Fit) -> bool:
    """In a file that is not a table, a line with only "Memory" is a title, and not a one-column header."""
    if tables.is_table(source, min_columns=1):
        return tables.has_header(source, fit)
    is_markdown = notes.is_markdown(source.opening) and not tables.is_named_as_csv(source)
    return not is_markdown and tables.has_header(source, lambda row: len(row) > 1 and fit(row))


def of_database(source: Source, context: Context) -> list[History]:
    found = sqlite.read(source, context, (*mem0_history.TABLES, *claude_mem.TABLES))
    if not (format := next((each for each in (mem0_history, claude_mem) if each.recognises(found)), None)):
        raise InputError(f"{source.name}: this SQLite file is not Mem0's or Claude-Mem's. Export its table as CSV.")
    return unless_empty(format.read(found, source.stem), source.name, context)


def unless_empty(histories: list[History], place: str, context: Context) -> list[History]:
    if not histories:
        raise InputError(" ".join([f"{place}: it holds no memories.", *context.skipped[:1]]))
    return histories
