"""Chats as their apps export them, and as people type them."""

import csv
import io
import json
import zipfile
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.formats import json_values, sources
from memcore.formats.choices import Cast
from memcore.formats.context import Context
from memcore.formats.sources import Source
from memcore.model.errors import AmbiguousDateError, InputError
from memcore.services.importing import survey
from memcore.services.importing.survey import Choices
from tests.formats.test_readers import JSON, with_one_part_replaced
from tests.helpers import memlens, read_content, rows


def node(parent, role, *parts, kind="text", at=1710493200):
    message = {"author": {"role": role}, "create_time": at, "content": {"content_type": kind, "parts": list(parts)}}
    return {"parent": parent, "message": message}


def chatgpt(title="Hens", at=1710493200):
    mapping = {
        "root": {"parent": None, "message": None},
        "old": node("root", "user", "I keep ducks."),
        "new": node("root", "user", {"asset_pointer": "x"}, "I keep hens.", kind="multimodal_text", at=at),
        "think": node("new", "assistant", kind="thoughts"),
        "reply": node("think", "assistant", "How many?", at=at),
    }
    return {"title": title, "current_node": "reply", "mapping": mapping}


CLAUDE = {
    "name": "Hens",
    "chat_messages": [
        {"sender": "human", "text": "", "content": [{"type": "text", "text": "I keep hens."}]},
        {
            "sender": "assistant",
            "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "How many?"}],
        },
    ],
}
SHAREGPT = {"conversations": [{"from": "human", "value": "I keep hens."}, {"from": "gpt", "value": "How many?"}]}
LONGMEMEVAL = {
    "question_id": "a1",
    "question": "What do I keep?",
    "answer": "Hens",
    "haystack_dates": ["2023/05/27 (Sat) 10:20", "2023/05/25 (Thu) 20:21"],
    "haystack_sessions": [
        [{"role": "assistant", "content": "How many?"}],
        [{"role": "user", "content": "I keep hens.", "has_answer": True}],
    ],
}
SLACK_DAY = [
    {"type": "message", "subtype": "channel_join", "user": "U1", "ts": "1710460700.1", "text": "<@U1> has joined"},
    {
        "type": "message",
        "user": "U1",
        "ts": "1710460800.2",
        "text": "<@U2> I keep <https://a.example|hens> &amp; ducks",
    },
    {"type": "message", "user": "U2", "bot_id": "B", "ts": "1710460900.3", "text": "Noted"},
]


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return buffer.getvalue()


def contents_of(content, **told):
    return survey.of_conversations(Source.of(content, "chat"), Context(**told))


def said(content, *fields):
    [transcript] = read_content(content, "chat")
    return [tuple(getattr(message, name) for name in fields) for message in transcript.conversation.messages]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([chatgpt()]),
        zipped({"x/conversations.json": [chatgpt()], "x/user.json": {"id": 1}, "x/a.png": b"\x89"}),
        json.dumps([CLAUDE]),
        zipped({"conversations.json": [CLAUDE, {"name": "", "chat_messages": []}], "users.json": []}),
        json.dumps(SHAREGPT),
        json.dumps([LONGMEMEVAL]),
        "My chat\n\nUser: I keep hens.\r\n\r\n**Assistant:** How many?\n",
        "You said:\nI keep hens.\nChatGPT said:\nHow many?",
        "[2024-03-15 09:00] User: I keep hens.\n[2024-03-15 09:01] Assistant: How many?",
        '```csv\nrole, content\nuser, "I keep hens."\nassistant, How many?\n```',
        "role,content\nuser,I keep hens.\nassistant,How many?",
        "Chat log\n\nSender ; Message Text\n;\nUser;I keep hens.\nBot;How many?\n".encode("utf-16"),
    ],
    ids=range(12),
)
def test_the_same_chat_in_each_format(content):
    assert said(content, "role", "text") == [("user", "I keep hens."), ("assistant", "How many?")]


def test_headings_and_quotation_marks_are_only_text():
    assert said("User: A recipe?\nAssistant: Sure.\nEggs: 2\nStep 1: I beat them", "speaker") == [
        ("User",),
        ("Assistant",),
    ]
    assert said('name\trole\ttext\nAda\tcustomer\t"Dune" is mine', "role", "text") == [("user", '"Dune" is mine')]


def test_what_is_left_out_is_reported_with_its_place():
    assert contents_of(json.dumps([chatgpt()])).skipped == (
        "Messages on branches that were edited away: 1, at chat, [0]",
        "Attachments: 1, at chat, [0].mapping.new.message.content.parts[0]",
        "Reasoning, tool calls and custom instructions: 1, at chat, [0].mapping.think.message",
    )
    broken = json.dumps([chatgpt() | {"current_node": "gone"}, chatgpt()])
    with pytest.raises(InputError, match=r"\[0\]: the tree of messages is broken"):
        contents_of(broken)
    assert "is broken" in contents_of(broken, skips_faulty=True).skipped[0]


def test_slack_has_names_links_and_the_speakers_own_clock():
    users = [{"id": "U1", "real_name": "Ada", "tz": "America/Los_Angeles"}, {"id": "U2", "name": "helper"}]
    first, second = said(
        zipped({"users.json": users, "farm/2024-03-15.json": SLACK_DAY}), "speaker", "role", "text", "session"
    )
    assert first == ("Ada", "user", "helper I keep hens & ducks", "2024-03-14")
    assert second[:2] == ("helper", "assistant")


@pytest.mark.parametrize(
    "stamp",
    [
        "[8/15/23, 9:05:00\u202fPM] ",
        "\u200e[15/08/2023, 21:05:00] ",
        "8/15/23, 9:05 pm - ",
        "15.08.23, 21:05 - ",
        "15/8/23 9:05 p.\u00a0m. - ",
        "15-08-2023 21.05 - ",
        "15.08.23, 9:05 abends - ",
        "2023-08-15 21 h 05 - ",
        "15/08/2023 à 21:05 - ",
        "2023/8/15 下午9:05 - ",
        "[2023. 8. 15. 오후 9:05:00] ",
        "١٥\u200f/٨\u200f/٢٠٢٣، ٩:٠٥ م - ",
        "15/8/2566 21:05 - ",
        "[21:05, 15/08/2023] ",
    ],
)
def test_whatsapp_in_any_locale(stamp):
    lines = [
        "Messages are encrypted.",
        "Ada: I keep hens:\nthree of them.",
        "Bo: <Medien ausgeschlossen>",
        "Bo: \u200eimage omitted",
    ]
    chat = "\n".join(stamp + line for line in lines)
    assert said(chat, "speaker", "text", "at") == [
        ("Ada", "I keep hens:\nthree of them.", datetime(2023, 8, 15, 21, 5))
    ]
    assert said(zipped({"_chat.txt": chat, "01-shopping.txt": "eggs"}), "text") == said(chat, "text")


def dated(*days):
    return "\n".join(f"{day}/24, 09:00 - Ada: Hello" for day in days)


def test_the_order_of_day_and_month_is_worked_out_or_asked_for(tmp_path):
    assert said(dated("01/02", "13/02"), "session")[0] == ("2024-02-01",)
    assert said(dated("01/02", "01/13"), "session")[0] == ("2024-01-02",)
    assert said(dated("05/01", "01/02"), "session")[0] == ("2024-01-05",)  # otherwise time would run backwards
    with pytest.raises(AmbiguousDateError, match="line 1"):
        said(dated("01/02", "02/02"))
    (file := tmp_path / "chat.txt").write_text(dated("01/02"))
    assert "--day-first" in memlens("replay", file, "--preview").stderr
    [preview] = rows(memlens("replay", file, "--preview", "--month-first", "--assistant", "Ada"))
    assert (preview["parts"][0]["first_day"], preview["speakers"][0]["roles"]) == ("2024-01-02", ["assistant"])
    assert not (tmp_path / "default.duckdb").exists()


def test_picking_chats_and_joining_them_as_sessions():
    contents = contents_of(json.dumps([chatgpt("Late", 1720000000), chatgpt("Soup"), chatgpt("Late", 1600000000)]))
    assert contents.names == ["Late", "Soup", "Late (2)"]
    assert contents.chosen(Choices(picks=["2-3"])).names == ["Soup", "Late (2)"]
    [joined] = contents.chosen(Choices(["late"], Cast(user="Ada"), as_sessions="Ada's")).transcripts
    assert [(m.session, m.at.year, m.speaker) for m in joined.conversation.messages[::2]] == [
        ("1/1", 2020, "Ada"),
        ("2/1", 2024, "Ada"),
    ]
    for wanted, message in ((Choices(["pie"]), "Nothing matches"), (Choices(cast=Cast(["Bo"])), "Nobody is called")):
        with pytest.raises(InputError, match=message):
            contents.chosen(wanted)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a.json": SHAREGPT})[:-30], "cannot read the file"),
        (zipped({"inner.zip": zipped({"a.json": SHAREGPT})}), "no messages.*inner archives"),
        (zipped({"conversations.json": b" " * 2**21}), "larger than the limit"),
        ("speaker,text\nAda,one,two", "line 2: the row has 3 cells"),
        ('speaker,text\nAda,"never closed\nBo,hi', "line 2: a quotation mark"),
        ("15.08.23, 9:05 - Ada: Hi\n15.08.23, 9:06 sometime - Bo: Hello", "line 2: this looks like a message"),
        ("speaker,text\n,Hello", "line 2: the row has no speaker"),
    ],
    ids=range(7),
)
def test_bad_files(content, message, monkeypatch):
    monkeypatch.setattr(sources, "MAX_MEGABYTES", 1)
    with pytest.raises(InputError, match=message):
        read_content(content, "chat")


@pytest.mark.parametrize("sample", [[chatgpt()], [CLAUDE], SHAREGPT, LONGMEMEVAL, SLACK_DAY], ids=range(5))
@given(data=st.data())
def test_any_damage_is_read_or_explained(sample, data):
    try:
        assert read_content(json.dumps(with_one_part_replaced(sample, data)), "chat")
    except InputError as error:
        assert str(error).startswith("chat")


@given(
    st.lists(
        st.sampled_from(["1/2/24, 9:00 - ", "[", "] ", "Ada", ": ", "\n", "speaker,text", ",", '"', "\u200e"])
        | st.text(max_size=3)
    )
)
def test_any_text_is_read_or_explained(parts):
    try:
        assert read_content("".join(parts), "chat")
    except InputError as error:
        assert str(error).startswith("chat")


@given(
    st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8-sig", "utf-16"]),
)
def test_csv_text_comes_through_unchanged(texts, delimiter, encoding):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(
        [("Speaker", "Text"), *(("Ada", text) for text in texts)]
    )
    assert said(file.getvalue().encode(encoding), "text") == [(text,) for text in texts]


@given(st.lists(st.dictionaries(st.text(max_size=3), JSON, max_size=3), max_size=4), st.booleans())
def test_streaming_reads_what_parsing_does(values, as_lines):
    text = "\n".join(map(json.dumps, values)) if as_lines else json.dumps(values, indent=1)
    whole = [each.value for each in json_values.parse(text, "f", Context())]
    assert [each.value for each in json_values.stream(io.StringIO(text), "f", Context())] == (
        whole if as_lines else whole[0]
    )
    if values:
        with pytest.raises(InputError):
            list(json_values.stream(io.StringIO(text[:-1]), "f", Context()))
