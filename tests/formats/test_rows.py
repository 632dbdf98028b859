"""Tables, logs and exports that are read by the names of their fields."""

import csv
import gzip
import io
import json
from datetime import datetime

import openpyxl
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from memcore.formats import delimited
from memcore.formats.context import Context
from memcore.formats.hints import Hint
from memcore.formats.sources import Source
from memcore.model.errors import InputError
from memcore.services.importing import survey
from tests.helpers import memlens, rows

HEADER = ["Sent at", "Speaker", "Text", "Mood"]
TABLE = [[datetime(2024, 3, 15, 9), "Ines", "I sail, mostly.", "glad"], [datetime(2024, 3, 16, 9), "Tom", "42", None]]


def contents(content, name="file", kind=None, **fields):
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    return survey.of_files([Source.of(content, name)], Context(), Hint(kind, fields))


def chats(*arguments, **fields):
    return {
        each.conversation.id: [f"{m.speaker} ({m.role}): {m.text}" for m in each.conversation.messages]
        for each in contents(*arguments, **fields).transcripts
    }


def as_csv(table, delimiter=","):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(table)
    return file.getvalue()


def as_workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for row in table:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_parquet(records):
    parquet.write_table(pyarrow.Table.from_pylist(records), file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(as_csv([HEADER, *TABLE], ";").encode()),
        as_workbook(notes=[["About this export"]], chat=[["Our chat"], [], HEADER, TABLE[0], [], TABLE[1]]),
        as_parquet([dict(zip(HEADER, row, strict=True)) for row in TABLE]),
        json.dumps({"data": [dict(zip(HEADER, row, strict=True)) for row in TABLE]}, default=str),
    ],
    ids=["csv", "xlsx", "parquet", "json"],
)
def test_a_table_reads_the_same_however_it_is_saved(content):
    read = contents(content)
    assert [[m.at, m.speaker, m.text] for m in read.messages] == [row[:3] for row in TABLE]
    assert read.skipped[-1].endswith("Mood")


def test_each_sheet_is_a_conversation():
    assert list(chats(as_workbook(March=[HEADER, TABLE[0]], April=[HEADER, TABLE[1]]))) == ["March", "April"]


def test_parquet_may_hold_whole_conversations():
    records = [{"id": "a", "messages": [{"role": "user", "content": "I sail."}]}]
    assert chats(as_parquet(records)) == {"a": ["User (user): I sail."]}


@pytest.mark.parametrize("whole", [as_workbook(chat=[HEADER, *TABLE]), as_parquet([{"role": "user", "text": "Hi"}])])
def test_a_table_that_is_cut_short_is_refused_as_such(whole):
    with pytest.raises(InputError, match=r"damaged|cannot read"):
        contents(whole[:-30])


@pytest.mark.parametrize("owner", ["user_id", "userId", "user"])
@pytest.mark.parametrize("is_csv", [False, True])
def test_two_users_of_a_log_stay_two(owner, is_csv):
    table = [("ada", "user", "I sail."), ("bob", "user", "I row."), ("ada", "assistant", "Nice.")]
    header = (owner, "role", "content")
    log = as_csv([header, *table]) if is_csv else [dict(zip(header, row, strict=True)) for row in table]
    assert chats(log) == {"ada": ["ada (user): I sail.", "Assistant (assistant): Nice."], "bob": ["bob (user): I row."]}


def test_a_log_is_split_by_conversation_and_keeps_its_times():
    log = [
        {"conversation_id": id, "user_id": user, "role": "user", "text": "Hi", "created_at": "2024-03-15"}
        for id, user in (("a", "ada"), ("b", "ada"), ("a", "bob"))
    ]
    assert chats(log) == {"a": ["ada (user): Hi", "bob (user): Hi"], "b": ["ada (user): Hi"]}
    assert all(message.at for message in contents(log).messages) and not contents(log).skipped


def test_users_who_talk_to_each_other_are_one_conversation():
    assert list(chats("user,role,text\nInes,user,Hi\nTom,user,Hello\nHelper,assistant,Welcome")) == ["file"]


def test_prompts_and_responses():
    table = "user_id,prompt,response\nada,I sail.,Nice.\nbob,I row.,\n"
    assert chats(table) == {
        "ada": ["ada (user): I sail.", "Assistant (assistant): Nice."],
        "bob": ["bob (user): I row."],
    }


def test_telegram():
    said = {"type": "message", "date": "2024-03-15T09:00:00", "from": "Claude", "from_id": "user1"}
    messages = [
        {"id": 1, "type": "service", "actor_id": "user1", "action": "create_group", "text": ""},
        said | {"id": 2, "text": ["I sail from ", {"type": "bold", "text": "Hull"}, "."]},
        said | {"id": 3, "text": "I am a king.", "forwarded_from": "News"},
        said | {"id": 4, "text": "", "photo": "1.jpg"},
    ]
    chat, heard = {"name": "Boats", "id": 7, "messages": messages}, ["Claude (user): I sail from Hull."]
    assert chats(chat) == {"Boats": heard}
    assert [note.split(":")[0].split(",")[0] for note in contents(chat).skipped[:3]] == [
        "Notices",
        "Forwarded messages",
        "Attachments",
    ]
    assert chats({"chats": {"list": [chat, chat | {"id": 8}]}}) == {"Boats (7)": heard, "Boats (8)": heard}


def test_discord():
    messages = [
        {"type": "Default", "content": "I sail.", "author": {"name": "ines9", "nickname": "Ines", "isBot": False}},
        {"type": "GuildMemberJoin", "content": "Joined the server.", "author": {"name": "tom"}},
        {"type": "Reply", "content": "Noted.", "author": {"name": "Clerk", "isBot": True}},
    ]
    export = {"guild": {"name": "G"}, "channel": {"name": "boats"}, "messages": messages}
    assert chats(export) == {"boats": ["Ines (user): I sail.", "Clerk (assistant): Noted."]}


def test_json_of_ones_own_is_read_once_its_fields_are_named():
    tickets = [{"ref": ref, "turns": [{"by": {"nick": "Ines"}, "said": "I sail."}]} for ref in ("t1", "t2")]
    with pytest.raises(InputError, match=r"Its fields are: ref, turns\.by\.nick, turns\.said"):
        contents(tickets)
    told = {"text": "turns.said", "speaker": "turns.by.nick", "conversation": "ref"}
    assert chats(tickets, **told) == {"t1": ["Ines (user): I sail."], "t2": ["Ines (user): I sail."]}
    with pytest.raises(InputError, match='there is no field "when"'):
        contents(tickets, **told, at="when")
    with pytest.raises(InputError, match='cannot mean "colour"'):
        contents(tickets, **told, colour="ref")


def test_fields_and_the_encoding_on_the_command_line(tmp_path):
    (file := tmp_path / "chat.csv").write_bytes("Kto;Co\nŁucja;Mieszkam w Łodzi.\n".encode("cp1250"))
    assert "Its fields are: Kto, Co. Say which is which" in memlens("replay", file, "--preview").stderr
    done = memlens("replay", file, "--preview", "--field", "speaker=Kto", "--field", "text=Co", "--encoding", "cp1250")
    assert rows(done)[0]["speakers"][0]["name"] == "Łucja" and "was read as cp1250" in done.stderr


def test_a_field_that_no_reader_uses_is_named():
    chat = {"topic": "boats", "messages": [{"role": "user", "text": "Hi", "mood": "glad", "empty": None}]}
    assert contents(chat).skipped == ("Fields that are not used: topic, mood",)


WORDS = st.text(st.characters(exclude_categories=["Cc", "Cs"], include_characters="\n\t"), min_size=1, max_size=30)


@given(st.lists(WORDS, min_size=1, max_size=5), st.sampled_from(delimited.DELIMITERS))
def test_any_text_survives_a_table(texts, delimiter):
    table = as_csv([("speaker", "text"), *(("Ines", text) for text in texts)], delimiter)
    assert [message.text for message in contents(table).messages] == texts


NAMES = ["text", "content", "role", "speaker", "user", "memory", "memories", "messages", "id", "at", "prompt", "type"]
VALUES = st.recursive(
    st.sampled_from([None, True, 7, "", "user", "I sail.", "2024-03-15"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=4),
    max_leaves=12,
)


@given(VALUES, st.sampled_from([None, "chat", "memories"]))
def test_any_json_is_read_or_refused(value, kind):
    try:
        read = contents(json.dumps(value), kind=kind)
    except InputError as error:
        assert str(error).startswith("file")
    else:
        assert read.transcripts or read.histories


def test_a_readme_beside_the_chats_is_left_out(tmp_path):
    (tmp_path / "chat.txt").write_text("Ines: I sail.\nTom: I row.")
    (tmp_path / "README.md").write_text("# Chats\n\nThese were exported in March.")
    read = survey.of_files([Source.at(tmp_path)], Context())
    assert len(read.transcripts) == 1 and "hold no chats: 1" in read.skipped[0]


@pytest.mark.parametrize(
    ("content", "runs"),
    [
        ("user_id,sender,text\nada,user,Hi\nada,bot,Yo\nbob,user,Hi", {"ada": 2, "bob": 1}),
        ("user_id,role,content\nada,user,Hi\nhelper,assistant,Yo\nada,user,Bye", {"ada": 3}),
        ("user_id,name,role,content\n1,Ada,user,Hi Bob\n2,Bob,user,Hi Ada", {"file": 2}),
        ("user_id,message,response\nada,Hi,Yo\nbob,Hi,Yo", {"ada": 2, "bob": 2}),
        ([{"conversation_id": "c", "user_id": user, "content": "Hi"} for user in "ab"], {"c": 2}),
        ({"messages": [{"role": "user", "content": "Hi", "user_id": user} for user in "ab"]}, {"a": 1, "b": 1}),
        ([{"user_id": "ada", "messages": [{"role": "user", "content": "Hi"}]}] * 2, {"ada": 1, "ada (2)": 1}),
        ({"role": {"0": "user", "1": "assistant"}, "content": {"0": "Hi", "1": "Yo"}}, {"file": 2}),
    ],
)
def test_whose_chat_each_row_is(content, runs):
    assert {name: len(said) for name, said in chats(content).items()} == runs


def test_the_usual_names_hold_beside_a_path():
    assert chats([{"role": "user", "payload": {"said": "Hi"}}], text="payload.said") == {"file": ["User (user): Hi"]}
