"""What must hold of the parsers that are our own, whatever they are given."""

import html
import io
import json
from contextlib import suppress
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.formats import json_values, moments
from memcore.formats.chats import plain, subtitles, whatsapp
from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.sources import Source
from memcore.model.errors import InputError

NAMES = st.sampled_from(["Ines", "Tom Hay", "Maria de la Cruz", "Zoë O'Neil", "李明", "Ada (guest)"])
WORDS = st.text(st.characters(categories=["L", "Nd", "So"], exclude_characters="♪"), min_size=1, max_size=6)
SENTENCES = st.lists(WORDS, min_size=1, max_size=4).map(lambda words: " ".join(words) + ".")
PARAGRAPHS = st.lists(SENTENCES, min_size=1, max_size=3).map("\n".join)
MOMENTS = st.datetimes(datetime(2002, 1, 1), datetime(2060, 1, 1)).map(lambda at: at.replace(microsecond=0))
NEWLINES = st.sampled_from(["\n", "\r\n", "\r"])
PIECES = st.sampled_from(
    [
        *("Ines", "User", "Assistant", ": ", "\n", "\n\n", " ", "## ", "**", "```", "(", ")", "[", "]", "\u200e"),
        *("2024-03-15 ", "09:00 ", "1/2/24, 9:00 - ", "INFO ", "WEBVTT", "00:01.000 --> 00:02.000\n", "<v ", ">"),
    ]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


def messages(reader, text, **told):
    source = Source.of(text, "chat")
    assert reader.recognises(source)
    [transcript] = reader.read(source, Context(**told))
    return transcript.conversation.messages


@given(st.lists(st.tuples(NAMES, PARAGRAPHS), min_size=2, max_size=4), NEWLINES, st.sampled_from(["", "**"]))
def test_typed_turns_come_back(turns, newline, bold):
    text = "".join(f"{bold}{name}:{bold} {said}\n" for name, said in turns).replace("\n", newline)
    [transcript] = plain.read(Source.of(text, "chat"), Context())
    assert [(each.speaker, each.text) for each in transcript.conversation.messages] == turns


@given(
    st.lists(st.tuples(MOMENTS, NAMES, SENTENCES), min_size=1, max_size=4),
    st.sampled_from(["%Y-%m-%d %H:%M:%S ", "[%d %b %Y, %I:%M:%S %p] ", "%Y/%m/%d %H:%M:%S | INFO | "]),
)
def test_logged_turns_come_back(turns, stamp):
    text = "".join(f"{at:{stamp}}{name}: {said}\n" for at, name, said in turns)
    assert [(each.at, each.speaker, each.text) for each in messages(plain, text)] == turns


@given(st.lists(st.tuples(NAMES, SENTENCES), min_size=1, max_size=4), NEWLINES, st.booleans())
def test_cues_come_back(turns, newline, is_srt):
    cue = "{}\n00:00:01,000 --> 00:00:02,000\n{}: {}\n\n" if is_srt else "{}\n00:01.000 --> 00:02.000\n<v {}>{}\n\n"
    cues = "".join(cue.format(number, html.escape(name), said) for number, (name, said) in enumerate(turns, 1))
    text = (cues if is_srt else f"WEBVTT\n\n{cues}").replace("\n", newline)
    assert [(each.speaker, each.text) for each in messages(subtitles, text)] == turns


@given(
    st.lists(st.tuples(MOMENTS, NAMES, PARAGRAPHS), min_size=1, max_size=4),
    st.sampled_from(["[%d/%m/%Y, %H:%M:%S] ", "%m/%d/%y, %I:%M:%S\u202f%p - ", "\u200e[%d.%m.%y, %H:%M:%S] "]),
    NEWLINES,
)
def test_whatsapp_turns_come_back(turns, stamp, newline):
    text = "".join(f"{at:{stamp}}{name}: {said}\n" for at, name, said in turns).replace("\n", newline)
    found = messages(whatsapp, text, day_first=not stamp.startswith("%m"))
    assert [(each.at, each.speaker, each.text) for each in found] == turns


@given(st.lists(PIECES | st.text(max_size=2), max_size=30).map("".join))
def test_any_text_is_read_or_explained(text):
    for reader in (plain, subtitles, whatsapp):
        reader.recognises(source := Source.of(text, "chat"))
        try:
            assert reader.read(source, Context())[0].conversation.messages
        except InputError as error:
            assert str(error).startswith("chat")


@given(MOMENTS, st.sampled_from(["%Y-%m-%dT%H:%M:%S", "%d %B %Y %H:%M:%S", "%b %d, %Y %I:%M:%S %p", "%d.%m.%Y %X"]))
def test_a_written_time_comes_back(at, format):
    assert moments.parse(f"{at:{format}}", None) == at


@given(MOMENTS, st.sampled_from([1, 1000]))
def test_a_counted_time_comes_back(at, per_second):
    at = at.replace(tzinfo=UTC)
    assert moments.parse(str(int(at.timestamp()) * per_second), None) == at


@given(MOMENTS, st.booleans())
def test_the_order_of_day_and_month_is_never_guessed(at, day_first):
    text = f"{at:%d/%m/%Y %X}" if day_first else f"{at:%m/%d/%Y %X}"
    assert moments.parse(text, day_first) == at
    with suppress(moments.Ambiguous):
        assert moments.parse(text, None) == at


@given(st.lists(st.sampled_from([*"0129/-.:+TZ ", "2024", "31", "May", "pm", "UTC", "e9"]), max_size=12).map("".join))
def test_any_time_is_read_or_explained(text):
    with suppress(InputError):
        assert (Node(text, "chat").moment() is None) == (not text.strip())


@given(st.lists(JSON, max_size=4), st.integers(1, 9), st.sampled_from([None, 1]))
def test_a_streamed_list_is_the_same_wherever_it_is_cut(values, chunk, indent):
    assert streamed(json.dumps(values, indent=indent), chunk) == values


@pytest.mark.parametrize("chunk", [1, 5, 1000])
@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("NaN", None),
        ('"two\nlines"', "two\nlines"),
        (str(10**30), 10**30),
        ("0.1", 0.1),
        (r'"\ud83d\u0041 \udc00 \ud83d\ude00 \\ud83d"', "\ufffdA \ufffd 😀 \\ud83d"),
    ],
)
def test_streaming_reads_what_ijson_alone_would_not(written, value, chunk):
    assert streamed(f"[1, {written}, 3]", chunk) == streamed(f"1\n{written}\n3", chunk) == [1, value, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{}, {"a": "b', "f, record 2: the file ends too soon"),
        ("[{},\n{},]", "f, line 2, column .*(comma|not JSON)"),
        ("[" * 100_000, "f, line 1: the JSON is nested too deeply"),
    ],
    ids=["cut off", "trailing comma", "deep"],
)
def test_a_streaming_error_names_its_place_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        streamed(text, 1000)


def streamed(text, chunk):
    with patch.object(json_values, "CHUNK", chunk):
        return [node.value for node in json_values.stream(io.StringIO(text), "f", Context())]


@given(st.lists(st.tuples(JSON, st.integers(1, 3)), min_size=2, max_size=4))
def test_json_lines_know_their_numbers(values):
    text = "".join(json.dumps(value) + "\n" * gap for value, gap in values)
    nodes = json_values.parse(text, "f", Context())
    assert [node.value for node in nodes] == [value for value, _ in values]
    assert [node.origin for node in nodes] == [f"f, line {n}" for n, line in enumerate(text.split("\n"), 1) if line]


@given(st.text('[]{}",:1e-\\ \nnul/', max_size=12), st.integers(1, 5))
def test_any_json_is_read_or_explained(text, chunk):
    with suppress(InputError):
        json_values.parse(text, "f", Context())
    with suppress(InputError):
        streamed(text, chunk)
