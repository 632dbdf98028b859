"""Opens a file, an upload, or a member of a zip or a folder, and decodes it as text."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, dropwhile, islice
from pathlib import Path, PurePosixPath
from typing import IO, cast

import chardet

from memcore.formats import binary, json_values, parquet
from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.model.errors import InputError

MAX_MEGABYTES = 500
"""The limit on an unpacked file, or on all the text in an archive. Pictures are never read and do not count."""
MAX_MEMBERS = 200_000
STREAM_FROM_BYTES = 16 * 2**20
HEAD_BYTES = 2**16
FENCE = re.compile(r"(?P<space>\s*)```\w*")
MEMBER_SUFFIXES = (
    ".json", ".jsonl", ".txt", ".csv", ".tsv", ".md", ".vtt", ".srt", ".log", ".gz", ".xlsx", ".parquet", ".af",
)  # fmt: skip
GZIP_MARK = b"\x1f\x8b\x08"
ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"
DOCUMENT_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
"""Office and OpenDocument files are zips too, and have one of these."""
UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError)


@dataclass(frozen=True)
class Source:
    name: str
    stored_size: int
    opener: Callable[[], IO[bytes]]
    path: Path | None = None
    given_encoding: str | None = None
    """The encoding that the user named, which overrules the detected one."""
    keeps_json: bool = True
    """Whether to keep the parsed JSON of a small file. An archive's members do not, as there may be thousands."""

    def __post_init__(self) -> None:
        try:
            b"text".decode(self.given_encoding or "utf-8", errors="replace")
        except (LookupError, ValueError):
            cause = f'"{self.given_encoding}" is not an encoding. Give one such as utf-8, windows-1250 or shift_jis.'
            raise InputError(f"{self.name}: {cause}") from None

    @classmethod
    def of(cls, content: bytes | str, name: str, encoding: str | None = None) -> "Source":
        if isinstance(content, str):
            content, encoding = content.encode(errors="replace"), "utf-8"
        return cls(name, len(content), partial(io.BytesIO, content), given_encoding=encoding)

    @classmethod
    def at(cls, path: Path, encoding: str | None = None) -> "Source":
        if path.is_dir() or path.is_file():
            return cls(str(path), path.stat().st_size, lambda: path.open("rb"), path, encoding)
        with _explaining_read_errors(str(path)), path.open("rb") as pipe:  # a pipe can be read only once
            return cls.of(pipe.read(MAX_MEGABYTES * 2**20 + 1), str(path), encoding)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Opens the bytes, unpacking gzip."""
        with _explaining_read_errors(self.name), self.opener() as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if self._is_gzip else file

    @cached_property
    def size(self) -> int:
        """The unpacked size. The size that gzip declares cannot be trusted, so bytes are counted, up to the limit."""
        if not self._is_gzip or self.stored_size > MAX_MEGABYTES * 2**20:
            return self.stored_size
        with self.open() as file:
            return file.seek(MAX_MEGABYTES * 2**20 + 1)

    @cached_property
    def head(self) -> bytes:
        with self.open() as file:
            return file.read(HEAD_BYTES)

    @property
    def stem(self) -> str:
        return PurePosixPath(re.sub(r"(?i)\.gz$", "", self.name.replace("\\", "/"))).stem

    @property
    def is_file(self) -> bool:
        return not (self.path and self.path.is_dir())

    @property
    def is_archive(self) -> bool:
        return not self.is_file or self._media_type == binary.ZIP

    @property
    def is_workbook(self) -> bool:
        return self.is_file and self._media_type == binary.WORKBOOK

    @property
    def is_parquet(self) -> bool:
        return self.is_file and self._media_type == binary.PARQUET

    @property
    def is_json(self) -> bool:
        return bool(json_values.LOOKS_LIKE_JSON.match(self.opening))

    @property
    def has_records(self) -> bool:
        return self.is_json or self.is_parquet

    @cached_property
    def encoding(self) -> str:
        """The encoding used to read the file. An archive has none of its own: ask its members."""
        if self._is_binary:
            return "utf-8"
        # ASCII is read as UTF-8, even with so many control codes that the detector takes it for no text at all.
        found = "utf-8" if self._detected["encoding"] in (None, "ascii") else str(self._detected["encoding"])
        if self.given_encoding and (self._detected["encoding"] or "").lower().startswith(("utf", "ascii")):
            sample = self._sample()
            if _decode_leniently(sample, found) != _decode_leniently(sample, self.given_encoding):
                raise InputError(f"{self.name}: this is {found} text, not {self.given_encoding}.")
        return self.given_encoding or found

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    @property
    def opening(self) -> str:
        """The start of the text, or "" if the file is not text."""
        return "" if self._is_binary else _without_code_fence(_decode_leniently(self.head, self.encoding))

    def content(self) -> bytes:
        limit_size(self.size, self.name)
        with self.open() as file:
            return file.read()

    def text(self) -> str:
        self._require_text()
        try:
            text = self.content().decode(self.encoding).removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            line = _decode_leniently(error.object[: error.start], self.encoding).count("\n") + 1
            raise self._undecodable(f"{self.name}, line {line}") from None
        if not text.strip():
            raise InputError(f"{self.name}: the file is empty")
        return _without_code_fence(text)

    def records(self, context: Context) -> Iterator[Node]:
        """Yields the file's JSON values, the items of its one JSON list, or its Parquet rows."""
        if self.is_parquet:
            rows = enumerate(parquet.values(self.content(), self.name, limit_size), 1)
            yield from (Node(row, f"{self.name}, row {number}", context=context) for number, row in rows)
            return
        if self.size < STREAM_FROM_BYTES:
            parsed = self._kept_json if self.keeps_json else json_values.parse(self.text(), self.name, context)
            values = [replace(node, context=context) for node in parsed]
            only = values[0].holding(json_values.by_rows(values[0].value)) if len(values) == 1 else None
            yield from only.items() if only and isinstance(only.value, list) else values
            return
        self._require_text()
        try:
            with self.open() as file:
                yield from json_values.stream(io.TextIOWrapper(file, self.encoding), self.name, context)
        except UnicodeError:
            raise self._undecodable(self.name) from None

    @contextmanager
    def members(self, context: Context) -> Iterator[dict[str, "Source"]]:
        """Gives an archive's readable files, by their paths in it. Nothing is unpacked to disk."""
        if self.path and self.path.is_dir():
            paths = (path for path in sorted(self.path.rglob("*")) if path.is_file())
            sources = {path.relative_to(self.path).as_posix(): Source.at(path, self.given_encoding) for path in paths}
            yield self._readable(sources, context)
            return
        with self._zip() as archive:
            entries = sorted((entry for entry in archive.infolist() if not entry.is_dir()), key=lambda e: e.filename)
            if any(entry.flag_bits & 1 for entry in entries):
                raise InputError(f"{self.name}: the archive is encrypted. Unpack it, and use the folder.")
            member = partial(Source, given_encoding=self.given_encoding)
            sources = {
                e.filename: member(f"{self.name}/{e.filename}", e.file_size, partial(archive.open, e)) for e in entries
            }
            yield self._readable(sources, context)

    def _readable(self, members: dict[str, "Source"], context: Context) -> dict[str, "Source"]:
        if len(members) > MAX_MEMBERS:
            raise InputError(f"{self.name}: it has more than the limit of {MAX_MEMBERS:,} files")
        readable = {}
        for path, member in members.items():
            name = PurePosixPath(path).name.lower()
            if name.endswith(MEMBER_SUFFIXES) and not name.endswith(".tar.gz") and not name.startswith((".", "~$")):
                readable[path] = replace(member, keeps_json=False)
            else:
                context.skip("Files that are not text, such as pictures and inner archives", member.name)
        for so_far in accumulate(member.size for member in readable.values()):
            limit_size(so_far, self.name)
        return readable

    @contextmanager
    def _zip(self) -> Iterator[zipfile.ZipFile]:
        if self._is_gzip:
            limit_size(self.size, self.name)
        with self.open() as file, zipfile.ZipFile(file) as archive:
            yield archive

    @cached_property
    def _kept_json(self) -> list[Node]:
        """Detecting a file's format looks at its records several times."""
        return json_values.parse(self.text(), self.name, Context())

    @cached_property
    def _is_gzip(self) -> bool:
        with _explaining_read_errors(self.name), self.opener() as file:
            return file.read(len(GZIP_MARK)) == GZIP_MARK

    @cached_property
    def _detected(self) -> chardet.DetectionDict:
        # Among all the code pages, those of DOS and the old Mac often win on a short Windows file.
        return chardet.detect(self._sample(), encoding_era=chardet.EncodingEra.MODERN_WEB)

    def _sample(self) -> bytes:
        """The bytes from which to detect the encoding. If the first block is all ASCII, adds the next that is not."""
        with self.open() as file:
            blocks = islice(iter(partial(file.read, HEAD_BYTES), b""), MAX_MEGABYTES * 2**20 // HEAD_BYTES)
            first = next(blocks, b"")
            return first + b"".join(islice(dropwhile(bytes.isascii, blocks) if first.isascii() else blocks, 3))

    @cached_property
    def _media_type(self) -> str:
        if self.head.startswith(ZIP_MARKS):
            with self._zip() as archive:  # the detector goes by the first few names, and any zip may have "word/"
                names = set(archive.namelist())
            if "xl/workbook.xml" in names:
                return binary.WORKBOOK
            if not names & DOCUMENT_PARTS:
                return binary.ZIP
        if self.head.startswith(OLD_OFFICE_MARK):
            return binary.OLD_OFFICE
        return self._detected["mime_type"] or binary.UNKNOWN

    @property
    def _is_binary(self) -> bool:
        return not self.is_file or (self._media_type != binary.UNKNOWN and self._detected["encoding"] is None)

    def _require_text(self) -> None:
        limit_size(self.size, self.name)
        is_noise = self._media_type == binary.UNKNOWN and "\0" in self.opening
        if self._is_binary or is_noise:
            raise InputError(f"{self.name}: {binary.refusal(self._media_type)}")

    def _undecodable(self, place: str) -> InputError:
        if self._media_type == binary.UNKNOWN and not self.given_encoding:
            return InputError(f"{self.name}: {binary.refusal(binary.UNKNOWN)}")
        return InputError(f"{place}: this is not {self.encoding} text. Is it damaged, or in another encoding?")


@contextmanager
def _explaining_read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise InputError(f"{name}: cannot read the file ({getattr(error, 'strerror', None) or error})") from None


def limit_size(size: int, name: str) -> None:
    if size > MAX_MEGABYTES * 2**20:
        raise InputError(f"{name}: it is larger than the limit of {MAX_MEGABYTES} MB")


def _decode_leniently(part: bytes, encoding: str) -> str:
    """Part of a file may end in the middle of a character."""
    return part.decode(encoding, errors="replace").removeprefix("\ufeff")


def _without_code_fence(text: str) -> str:
    """Removes the Markdown fence around text copied from a chat. Lines keep their numbers."""
    opening = FENCE.match(text)
    return opening["space"] + text[opening.end() :].rstrip().removesuffix("```") if opening else text
