"""Bytes to text: encodings, gzip, and files that are not text."""

import bz2
import gzip
import io
import json
import lzma
import random
import sqlite3
import tarfile
import zipfile

import openpyxl
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from memcore.formats import read_file, sources
from memcore.formats.context import Context
from memcore.formats.sources import Source
from memcore.model.errors import InputError
from tests.helpers import read_content

CHAT = "Ada: I keep hens.\nBo: How many?\n"
POLISH = "Ines: I moved to Łódź last week.\nTom: Nice.\n"


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("chat.txt"))
    return file.getvalue()


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE notes (text)")
    return connection.serialize()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (POLISH, "cp1250"),
        ("Jan: Bydlím v Plzni a mám tři děti.\nEva: To je skvělé.", "cp1250"),
        ("Иван: Я живу в Москве.\nОля: Отлично.", "cp1251"),
        ("田中: 東京に住んでいます。\n佐藤: いいですね。", "shift_jis"),
        ("speaker,text\n艾达,我养了三只母鸡。", "gbk"),
        ('[{"speaker": "Inês", "text": "I sold my kayak in São Paulo."}]', "cp1252"),
        *((f"{CHAT * 3}Ada: I said {word}.", "cp1252") for word in ("naïve", "£5", "€5", "“no”", "Tromsø", "però")),
        *((POLISH, encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be")),
    ],
)
def test_the_encoding_is_found_and_reported(text, encoding):
    source = Source.of(text.encode(encoding), "chat")
    assert source.text() == text
    assert not source.is_utf8


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_utf8_is_always_utf8(text, encoding):
    source = Source.of((CHAT + text).encode(encoding), "chat")
    assert (source.text(), source.is_utf8) == (CHAT + text, True)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("place", [sources.HEAD_BYTES - 1, 199_999, 8 * sources.HEAD_BYTES - 1])
def test_a_first_accent_that_comes_late(place, encoding, monkeypatch):
    monkeypatch.setattr(sources, "STREAM_FROM_BYTES", 1)
    text = ("I keep hens. " * place)[: place - 2] + "é is a letter"
    source = Source.of(json.dumps([text], ensure_ascii=False).encode(encoding), "chat")
    assert [node.value for node in source.records(Context())] == [text]


def test_the_user_overrules_the_guess_in_every_member(tmp_path):
    content = (CHAT * 5 + "Ada: Győr").encode("cp1250")
    (tmp_path / "chat.txt").write_bytes(content)
    for archive in (Source.at(tmp_path, "cp1250"), Source.of(zipped({"chat.txt": content}), "zip", "cp1250")):
        with archive.members(Context()) as members:
            assert (members["chat.txt"].text()[-4:], members["chat.txt"].encoding) == ("Győr", "cp1250")


@pytest.mark.parametrize(
    ("saved", "given", "message"),
    [
        ("cp1250", "klingon", '"klingon" is not an encoding'),
        ("cp1250", "hex", '"hex" is not an encoding'),
        ("cp1250", "utf-8", "line 3: this is not utf-8 text"),
        ("utf-8", "cp1250", "this is utf-8 text, not cp1250"),
        ("utf-16", "latin-1", "this is UTF-16 text, not latin-1"),
    ],
)
def test_a_wrong_encoding_is_refused(saved, given, message):
    with pytest.raises(InputError, match=message):
        Source.of((CHAT + POLISH).encode(saved), "chat", given).text()


def test_gzip_is_opened_wherever_it_is(tmp_path):
    (file := tmp_path / "hens.txt.gz").write_bytes(gzip.compress(CHAT.encode()))
    in_zip = read_content(zipped({file.name: file.read_bytes(), "old.tar.gz": gzip.compress(tarred())}), "zip")
    assert read_file(file) == read_file(tmp_path) == in_zip == read_content(CHAT, "hens.txt")


def test_the_limit_is_on_what_gzip_unpacks_to(monkeypatch):
    monkeypatch.setattr(sources, "MAX_MEGABYTES", 1)
    half = gzip.compress(CHAT.encode() * 20_000)
    for content in (half + half, zipped({"a.gz": half, "b.gz": half})):
        with pytest.raises(InputError, match="larger than the limit"):
            read_content(content, "chat")


def test_tables_are_told_by_their_content():
    book = written(openpyxl.Workbook().save)
    table = written(lambda file: parquet.write_table(pyarrow.table({"text": ["Hi"]}), file))
    archive = zipped({"word/list.txt": CHAT, "xl/book.xlsx": book})
    files = [Source.of(content, "file") for content in (book, table, archive, b"PAR1: Hello")]
    assert [(file.is_workbook, file.is_parquet, file.is_archive) for file in files] == [
        (True, False, False),
        (False, True, False),
        (False, False, True),
        (False, False, False),
    ]
    assert all(file.is_utf8 and not file.is_json for file in files)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\nAda: Hello\nBo: Hi", "a PDF"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "a Word"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "an old Office file"),
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "a picture"),
        (database(), "an SQLite database"),
        (tarred(), "a tar archive"),
        (gzip.compress(tarred()), "a tar archive"),
        (bz2.compress(CHAT.encode()), "not with zip or gzip"),
        (lzma.compress(CHAT.encode()), "not with zip or gzip"),
        (random.Random(0).randbytes(2000), "a binary file"),
        (gzip.compress(CHAT.encode())[:-9], "cannot read the file"),
    ],
    ids=range(11),
)
def test_other_files_are_refused_for_what_they_are(content, cause):
    with pytest.raises(InputError, match=cause):
        read_content(content, "chat")
