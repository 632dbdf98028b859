"""The markers in a model's reply that ChatGPT and LibreChat draw as footnotes, links and cards."""

import json
import re
from contextlib import suppress

from memcore.formats.document import Node

# A marker is a kind and its arguments, set off by characters of Unicode's private use area.
MARKER = re.compile(r"(?P<space> ?)\ue200(?P<kind>\w*)\ue202?(?P<arguments>[^\ue200\ue201]*)\ue201")
SEPARATOR = "\ue202"
KINDS_WITH_WORDS = ("entity", "product_entity", "url", "link_title", "video")
"""These markers stand for words of the sentence, so their text is kept."""
FOOTNOTE = re.compile(
    r" ?(?:【[^【】†\n]*†[^【】\n]*】|:?contentReference\[oaicite:\d+\]\{index=\d+\}|\ue202turn\d+[a-z]+\d+)"
)
HIGHLIGHT = re.compile(r"[\ue200-\ue206]")
ESCAPED_MARK = re.compile(r"\\u(e20[0-6])")


def without(text: str, message: Node) -> str:
    if re.search(r"\\ue202turn\d", text):  # LibreChat has its models write the escapes, not the characters
        text = ESCAPED_MARK.sub(lambda found: chr(int(found[1], 16)), text)
    text, markers = MARKER.subn(_words, text)
    text, footnotes = FOOTNOTE.subn("", text)
    message.skip("Citation markers", markers + footnotes)
    return HIGHLIGHT.sub("", text)


def _words(marker: re.Match[str]) -> str:
    if marker["kind"] not in KINDS_WITH_WORDS:
        return ""
    name = marker["arguments"].partition(SEPARATOR)[0]
    with suppress(ValueError, RecursionError):
        match json.loads(name):
            case [_, str(second), *_]:  # such as ["city", "Hull", "a port in England"]
                name = second
    return marker["space"] + name
