"""A typed or logged transcript: "Name: text", perhaps after a time. Other lines continue the previous message."""

import re
from collections.abc import Collection, Sequence

from memcore.formats.builder import Builder, day_of, role_of, without_parentheses
from memcore.formats.chats import headings, prefixes, speakers, subtitles
from memcore.formats.chats.prefixes import Prefix
from memcore.formats.context import Context
from memcore.formats.document import Node, line_nodes
from memcore.formats.sources import Source
from memcore.model.conversation import Transcript

RULE = re.compile(r"\n(?:-{3,}|\*{3,}|_{3,}|={3,})\Z")
PRONOUNS = ("me", "you")
"""These are no names: a fact would read "Me lives in Hull"."""


def recognises(source: Source) -> bool:
    if subtitles.recognises(source):
        return True
    lines = prefixes.lines_of(source.opening)
    turns = _turns(lines)
    names = {turn.name for turn in turns}
    is_dense = 2 * len(turns) >= sum(bool(line.strip()) for line in lines)
    takes_turns = len(names) > 1 and (
        len(turns) > len(names) or all(turn.at for turn in turns) or speakers.has_assistant(names)
    )
    return bool(turns) and (is_dense or takes_turns)


def read(source: Source, context: Context) -> list[Transcript]:
    """Also used for an unrecognised file, if the user says that it is a transcript."""
    if subtitles.recognises(source):
        return subtitles.read(source, context)
    whole = Node(None, source.name, context=context)
    lines = prefixes.lines_of(source.text())
    if not (turns := _turns(lines) or _prefixes(lines) or headings.every(lines)):
        raise whole.error('no line names a speaker. Begin each message like "Ines: Hello".')
    nodes = line_nodes(lines, source.name, context)
    for node in nodes[: turns[0].line]:
        node.skip("Lines before the first message", bool(node.value.strip()))

    is_headed = all(headings.markup_of(lines[turn.line]) and not turn.words for turn in turns)
    is_log = all(prefixes.is_log_entry(lines[turn.line]) for turn in turns)
    builder, names = Builder(whole, "Markdown" if is_headed else "plain text"), {turn.name for turn in turns}
    roles = {name: role_of(name, names) for name in names}
    is_one_user = len({name.lower() for name in names} & {"user", *PRONOUNS}) == 1
    for turn, end in zip(turns, [*(turn.line for turn in turns[1:]), len(lines)], strict=True):
        node, rest = nodes[turn.line], nodes[turn.line + 1 : end]
        rest = _until_next_entry(rest) if is_log else rest
        for each in rest:
            is_alike = headings.markup_of(each.value) == turn.markup if is_headed else prefixes.read(each.value, 0)
            each.skip(speakers.KEPT_AS_TEXT, bool(is_alike))
        text = RULE.sub("", "\n".join([turn.words, *(each.value for each in rest)]).strip()).rstrip()
        at, name = prefixes.dated_moment(node.holding(turn.at)), _speaker(node.holding(turn.name), names)
        speaker = "User" if name.lower() in PRONOUNS and is_one_user else name
        builder.message(node, text=text, role=roles[name], speaker=speaker, session=day_of(at), at=at)
    return [builder.build(source.stem)]


def _turns(lines: Sequence[str]) -> list[Prefix]:
    """Chooses between "Name:" prefixes and Markdown headings as the marks of a turn.

    Headings win, so that "Monday:" under one is just text. But if "User:" and "Assistant:" both come before the first
    heading, the headings are part of a reply.
    """
    found = _prefixes(lines)
    names = speakers.among(found, lines)
    inline = [prefix for prefix in found if prefix.name in names]
    if not (headed := headings.turns(lines)):
        return inline
    before = {prefix.name for prefix in inline if prefix.line < headed[0].line}
    return inline if speakers.has_both_sides(before) else headed


def _prefixes(lines: Sequence[str]) -> list[Prefix]:
    return [prefix for number, line in prefixes.outside_code(lines) if (prefix := prefixes.read(line, number))]


def _until_next_entry(nodes: list[Node]) -> list[Node]:
    end = next((i for i, node in enumerate(nodes) if prefixes.is_log_entry(node.value)), len(nodes))
    for node in nodes[end:]:
        node.skip("Log lines that are not messages", bool(node.value.strip()))
    return nodes[:end]


def _speaker(node: Node, names: Collection[str]) -> str:
    """If "Ines" speaks too, "Ines (laughing)" is the same person."""
    name: str = node.value
    if name != (bare := without_parentheses(name)) and bare in names:
        node.skip("Remarks in brackets after a name")
        return bare
    return name
