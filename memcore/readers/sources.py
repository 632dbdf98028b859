"""Where bytes come from, be it a file, an upload, or part of a zip or a folder, and how they become text."""

import codecs
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

from memcore.model.errors import InputError
from memcore.readers import json_values
from memcore.readers.context import Context
from memcore.readers.document import Node

MAX_MEGABYTES = 500
"""For a file, or for all the text in an archive. An archive's pictures are never read, and do not count."""
MAX_MEMBERS = 200_000
STREAM_FROM_BYTES = 16 * 2**20
HEAD_BYTES = 2**16
FENCE = re.compile(r"(?P<space>\s*)```\w*")
TEXT_SUFFIXES = (".json", ".jsonl", ".txt", ".csv", ".tsv")
# UTF-32's marks come first, because one of them starts with UTF-16's.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    opener: Callable[[], IO[bytes]]
    path: Path | None = None

    @classmethod
    def of(cls, content: bytes | str, name: str) -> "Source":
        content = content.encode(errors="replace") if isinstance(content, str) else content
        return cls(name, len(content), partial(io.BytesIO, content))

    @classmethod
    def at(cls, path: Path) -> "Source":
        source = cls(str(path), 0, lambda: path.open("rb"), path)
        if path.is_dir():
            return source
        if path.is_file():
            return replace(source, size=path.stat().st_size)
        with source.open() as pipe:  # it has no size to look at, and can be read only once
            return cls.of(pipe.read(MAX_MEGABYTES * 2**20 + 1), str(path))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as file:
                yield file
        except UNREADABLE as error:
            raise InputError(
                f"{self.name}: cannot read the file ({getattr(error, 'strerror', None) or error})"
            ) from None

    @cached_property
    def head(self) -> bytes:
        with self.open() as file:
            return file.read(HEAD_BYTES)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name.replace("\\", "/")).stem

    @property
    def is_file(self) -> bool:
        return not (self.path and self.path.is_dir())

    @property
    def is_archive(self) -> bool:
        return not self.is_file or self.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))

    @property
    def opening(self) -> str:
        """Its first lines."""
        return self.head.decode(self._encoding, errors="replace")

    @property
    def is_json(self) -> bool:
        return bool(json_values.LOOKS_LIKE_JSON.match(self.opening))

    def content(self) -> bytes:
        _limit(self.size, self.name)
        with self.open() as file:
            return file.read()

    def text(self) -> str:
        content = self.content()
        try:
            text = content.decode(self._encoding)
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            if self.is_json or b"\0" in content or not _is_western(content):
                raise InputError(f"{self.name}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
            text = content.decode("cp1252", errors="replace")  # as Excel and Notepad long saved it
        if not text.strip():
            raise InputError(f"{self.name}: the file is empty")
        return _unfenced(text)

    def records(self, context: Context) -> Iterator[Node]:
        """Its JSON values or, if it is one list, the items of that."""
        if self.size < STREAM_FROM_BYTES:
            values = json_values.parse(self.text(), self.name, context)
            yield from values[0].items() if len(values) == 1 and isinstance(values[0].value, list) else values
            return
        _limit(self.size, self.name)
        try:
            with self.open() as file:
                yield from json_values.Stream(io.TextIOWrapper(file, self._encoding), self.name, context)
        except UnicodeDecodeError:
            raise InputError(f"{self.name}: this is not UTF-8 text. Save the file as UTF-8.") from None

    @contextmanager
    def members(self, context: Context) -> Iterator[dict[str, "Source"]]:
        """An archive's text files, by their paths in it. Nothing is unpacked to disk."""
        if self.path and self.path.is_dir():
            paths = (path for path in sorted(self.path.rglob("*")) if path.is_file())
            yield self._texts({path.relative_to(self.path).as_posix(): Source.at(path) for path in paths}, context)
            return
        with self.open() as file, zipfile.ZipFile(file) as archive:
            entries = sorted((entry for entry in archive.infolist() if not entry.is_dir()), key=lambda e: e.filename)
            if any(entry.flag_bits & 1 for entry in entries):
                raise InputError(f"{self.name}: the archive is encrypted. Unpack it, and give the folder.")
            sources = {
                e.filename: Source(f"{self.name}/{e.filename}", e.file_size, partial(archive.open, e)) for e in entries
            }
            yield self._texts(sources, context)

    def _texts(self, members: dict[str, "Source"], context: Context) -> dict[str, "Source"]:
        if len(members) > MAX_MEMBERS:
            raise InputError(f"{self.name}: it has more than the limit of {MAX_MEMBERS:,} files")
        texts = {}
        for path, member in members.items():
            if path.lower().endswith(TEXT_SUFFIXES) and not PurePosixPath(path).name.startswith("."):
                texts[path] = member
            else:
                context.skip("Files that are not text, such as pictures and inner archives", member.name)
        _limit(sum(member.size for member in texts.values()), self.name)
        return texts

    @property
    def _encoding(self) -> str:
        marked = (encoding for mark, encoding in BYTE_ORDER_MARKS.items() if self.head.startswith(mark))
        return next(marked, None) or json.detect_encoding(self.head)


def _limit(size: int, name: str) -> None:
    if size > MAX_MEGABYTES * 2**20:
        raise InputError(f"{name}: it is larger than the limit of {MAX_MEGABYTES} MB")


def _unfenced(text: str) -> str:
    """Without the Markdown fence that comes with text copied from a chat. Lines keep their numbers."""
    opening = FENCE.match(text)
    return opening["space"] + text[opening.end() :].rstrip().removesuffix("```") if opening else text


def _is_western(content: bytes) -> bool:
    """Western languages have few letters beyond ASCII. In another script's code page, most are."""
    return len(content.translate(None, bytes(range(128)))) < len(content) / 8
