"""Memories as text: one per line, or a Markdown file such as MEMORY.md."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.sources import Source

TITLE = re.compile(r"\W*(?:memory|memories|facts?)\W*|#+ .*", re.IGNORECASE)
OWN_TITLE = re.compile(r"(?:#+ (?:\w+ )?)?(?:memory|memories|facts)(?:\.md|:)?", re.IGNORECASE)
BULLET = re.compile(r"^\s*(?:[-*+•]|\d{1,5}[.)])\s+(?:\[[ xX]\] )?")
MARKDOWN = re.compile(r"\A---\s*$|^#{1,6} ", re.MULTILINE)
FRONT_MATTER = re.compile(r"\A---\r?\n.*?\n---\r?$", re.DOTALL | re.MULTILINE)
LEFT_OUT = {"heading_open": "Headings", "fence": "Blocks of code", "html_block": "Comments and HTML"}


def recognises(source: Source) -> bool:
    """A file that is given alone must look like a list, or any prose would pass for memories."""
    lines = [line for line in source.opening.splitlines() if line.strip() and not TITLE.fullmatch(line)]
    bullets = sum(bool(BULLET.match(line)) for line in lines)
    return bool(lines) and (2 * bullets >= len(lines) or source.opening.lstrip().startswith(("# ", "## ", "---")))


def has_title(source: Source) -> bool:
    """Whether the file starts with a title like "# Memory", under which "Home: Hull" is not a line of dialogue."""
    return bool(OWN_TITLE.fullmatch(source.opening.lstrip().partition("\n")[0].strip()))


def is_markdown(text: str) -> bool:
    return bool(MARKDOWN.search(text))


def read(source: Source, context: Context) -> list[Node]:
    text = source.text()
    pieces = _blocks(text, source.name, context) if is_markdown(text) else enumerate(text.splitlines(), 1)
    return memories(pieces, source.name, context)


def memories(lines: Iterator[tuple[int, str]], name: str, context: Context) -> list[Node]:
    found = []
    for number, line in lines:
        node = Node(BULLET.sub("", line).strip(), f"{name}, line {number}", context=context)
        if TITLE.fullmatch(line):
            node.skip("Headings")
        elif node.value:
            found.append(node)
    return found


def _blocks(text: str, name: str, context: Context) -> Iterator[tuple[int, str]]:
    """Each item of a list, row of a table and line of a paragraph, with the number of its first line."""
    if front := FRONT_MATTER.match(text):
        context.skip("Front matter", f"{name}, line 1")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    tokens, lines = MarkdownIt().enable("table").disable("code").parse(text), re.split(r"\r\n|\r|\n", text)
    for i, token in enumerate(tokens):
        first = token.map[0] if token.map else 0
        if token.type in LEFT_OUT:
            context.skip(LEFT_OUT[token.type], f"{name}, line {first + 1}")
        elif token.type == "tr_open" and tokens[i + 1].type == "td_open":
            yield first + 1, ": ".join(cell.strip() for cell in lines[first].strip(" |").split("|"))
        elif token.type == "paragraph_open":
            is_item = tokens[i - 1].type == "list_item_open"
            yield from ((first + 1, each) for each in _unwrapped(tokens[i + 1].content, is_item))


def _unwrapped(paragraph: str, is_item: bool) -> list[str]:
    """Joins wrapped lines. People also write one fact per line, so only a line starting in lower case is joined."""
    joined: list[str] = []
    for line in map(str.strip, paragraph.splitlines()):
        if joined and (is_item or line[:1].islower()):
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return [re.sub(r"\*\*(.+?)\*\*", r"\1", line) for line in joined]
