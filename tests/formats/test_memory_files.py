"""Memories that come as a list, a table, notes or a database."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.formats.context import Context
from memcore.formats.sources import Source
from memcore.model.errors import InputError
from memcore.services.importing import survey
from memcore.services.workspace import open_trace
from tests.formats.test_rows import as_parquet, as_workbook, contents
from tests.helpers import write_lines

NOTE = {"id": "n1", "content": "Ada sails.", "timestamp": "202403150900", "retrieval_count": 0, "keywords": ["boats"]}


def by_user(read):
    return {history.name: [entry.text for entry in history.entries] for history in read.histories}


@pytest.mark.parametrize(
    ("content", "system", "year"),
    [
        ([{"entry_id": "e1", "lossless_restatement": "Ada sails.", "timestamp": "1999-01-01"}], "SimpleMem", None),
        (as_parquet([{"entry_id": "e1", "lossless_restatement": "Ada sails.", "vector": [0.1]}]), "SimpleMem", None),
        ([NOTE], "A-Mem", 2024),
        ({"n1": NOTE}, "A-Mem", 2024),
        ([{"id": "p", "payload": {"memory": "Ada sails.", "time_stamp": "2024-03-15T09:00"}}], "LightMem", 2024),
        (
            [{"id": "p", "memory": "Ada sails.", "time_stamp": "2024-03-15T09:00", "speaker_name": "Ada"}],
            "LightMem",
            2024,
        ),
        ("id,text,created_at\n1,Ada sails.,2024-03-15", "Listed", 2024),
        (as_workbook(sheet=[["Fact"], ["Ada sails."]]), "Listed", None),
        ({"items": [{"content": "Ada sails."}]}, "Listed", None),
    ],
    ids=range(9),
)
def test_entries(content, system, year):
    [history] = contents(content).histories
    [entry] = history.entries
    assert (history.system, entry.text, entry.at and entry.at.year) == (system, "Ada sails.", year)


def test_a_list_has_a_run_for_each_user_and_an_id_that_comes_again_updates_nothing(workspace, tmp_path):
    listed = [
        {"id": 1, "user": user, "text": text} for user, text in (("ada", "Sails"), ("bob", "Rows"), ("ada", "Skis"))
    ]
    runs = workspace.import_files(write_lines(tmp_path / "list.jsonl", *listed))
    live = {run.conversation: [unit.text for unit in workspace.units(run.id) if not unit.ending] for run in runs}
    assert live == {"ada": ["Sails", "Skis"], "bob": ["Rows"]}


def test_a_memory_with_only_a_day_comes_after_that_days_messages():
    chat = "[2024-03-14 09:00] Ada: Hello.\n[2024-03-15 09:00] Ada: I sail.\n[2024-03-16 09:00] Ada: Bye."
    files = [Source.of("memory,date\nAda sails.,2024-03-15", "list"), Source.of(chat, "chat")]
    [history] = survey.of_files(files, Context()).chosen(survey.Choices()).histories
    assert [entry.text for entry in history.entries] == ["Hello.", "I sail.", "Ada sails.", "Bye."]


def test_the_user_may_know_better():
    lines = "Home: Hull\nJob: nurse\n"
    assert contents(lines).transcripts
    assert contents(lines, kind="memories").memories == ["Home: Hull", "Job: nurse"]
    assert by_user(contents("who,note\nada,Sails", memory="note", user="who")) == {"ada": ["Sails"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [("id,memory,created_at\n", "holds no memories"), ("id,note\n1,Sails\n", "Its fields are: id, note")],
)
def test_a_table_is_never_stored_as_raw_lines(content, cause):
    with pytest.raises(InputError, match=cause):
        survey.of_files([Source.of(content, "list.csv"), Source.of("Ada: Hi\nBo: Hello", "chat")], Context())


def test_replay_names_memories_for_what_they_are():
    with pytest.raises(InputError, match=r'these are memories .*"memlens import"'):
        survey.of_conversations(Source.of("id,text\n1,Ada sails.", "list.csv"), Context())


MEMORY_MD = """---
name: user
---
# Memory

## About Ada
- **Home**: Hull
- Sails on Sundays,
  unless it rains
  - Owns a dinghy

She is a nurse.
She works nights, which she
does not mind.

```sh
make test
```

| Pet | Name |
|---|---|
| Cat | Moth |
"""


def test_a_markdown_file():
    read = contents(MEMORY_MD)
    assert read.memories == [
        *("Home: Hull", "Sails on Sundays, unless it rains", "Owns a dinghy", "She is a nurse."),
        *("She works nights, which she does not mind.", "Cat: Moth"),
    ]
    assert [note.partition(":")[0] for note in read.skipped] == ["Front matter", "Headings", "Blocks of code"]


@given(st.lists(st.from_regex(r"[A-Z][a-z]{1,8}( [a-z,]{1,8}){1,5}", fullmatch=True), min_size=1), st.booleans())
def test_each_bullet_is_a_memory(facts, has_heading):
    assert contents("# Notes\n" * has_heading + "".join(f"- {fact}\n" for fact in facts)).memories == facts


@pytest.mark.parametrize("is_one_object", [False, True])
def test_the_mcp_graph(is_one_object):
    entity = {"type": "entity", "name": "Ada_Lund", "entityType": "person", "observations": ["Sails", "Skis"]}
    relation = {"type": "relation", "from": "Ada_Lund", "to": "Pinemark", "relationType": "works_at"}
    graph = (
        {"entities": [entity], "relations": [relation]}
        if is_one_object
        else f"{json.dumps(entity)}\n{json.dumps(relation)}"
    )
    assert contents(graph).memories == ["Ada Lund: Sails", "Ada Lund: Skis", "Ada Lund works at Pinemark"]


@pytest.mark.parametrize("is_first_version", [False, True])
def test_lettas_agent_file(is_first_version):
    def calling(name, **arguments):
        call = {"function": {"name": name, "arguments": json.dumps(arguments)}}
        return {"role": "assistant", "content": [{"type": "text", "text": "Let me think."}], "tool_calls": [call]}

    messages = [
        {"role": "system", "content": "You are an agent."},
        {"role": "user", "content": json.dumps({"type": "user_message", "message": "I sail."})},
        calling("archival_memory_insert", content="Ada sails."),
        {"role": "user", "content": json.dumps({"type": "heartbeat"})},
        calling("send_message", message="Nice."),
    ]
    blocks = [
        {"id": "h", "label": "human", "value": "Name: Ada\n"},
        {"id": "p", "label": "persona", "value": "I am Sam."},
    ]
    agent = {"name": "sam", "messages": messages}
    file = (
        json.dumps(json.dumps(agent | {"core_memory": blocks}))
        if is_first_version
        else {"agents": [agent | {"block_ids": ["h", "p"]}], "blocks": blocks}
    )
    assert by_user(contents(file)) == {"sam": ["I sail.", "Ada sails.", "Nice.", "Name: Ada"]}


def test_claude_mems_database(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "claude-mem.db")) as connection:
        connection.executescript(
            """
            CREATE TABLE sdk_sessions (content_session_id, memory_session_id, project);
            CREATE TABLE user_prompts (content_session_id, prompt_text, created_at);
            CREATE TABLE observations (memory_session_id, narrative, facts, created_at);
            INSERT INTO sdk_sessions VALUES ('c', 'm', 'shop');
            INSERT INTO user_prompts VALUES ('c', 'We use Postgres.', '2025-01-01T09:00:00Z');
            INSERT INTO observations VALUES
                ('m', 'Read the config.', '["The shop uses Postgres.", "It has a replica."]', '2025-01-01T09:01:00Z'),
                ('m', 'Fixed the login.', '[]', '2025-01-01T09:02:00Z');
            """
        )
    assert by_user(contents(file.read_bytes())) == {
        "shop": ["We use Postgres.", "The shop uses Postgres.", "It has a replica.", "Fixed the login."]
    }


def test_mem0s_evaluation_results_find_their_dialogues_by_their_questions(workspace, tmp_path):
    def chat(id, said, question):
        return {"id": id, "messages": [{"speaker": "Ada", "text": said}], "questions": [question]}

    def result(question, memory, answer):
        found = [{"memory": memory, "score": 0.6}]
        return [{"question": question, "answer": answer, "response": answer, "speaker_1_memories": found}]

    results = {"0": result("Which boat?", "Owns a dinghy", "dinghy"), "1": result("Which pet?", "Has a cat", "cat")}
    dialogues = write_lines(
        tmp_path / "chats", chat("p", "I have a cat.", "Which pet?"), chat("b", "I own a dinghy.", "Which boat?")
    )
    runs = workspace.import_files(write_lines(tmp_path / "results", results), dialogues)
    trace = open_trace(workspace, runs[0].id)
    [answer], [gold] = trace.answers().values(), trace.gold().answers
    assert trace.conversation().messages[0].text == "I own a dinghy."
    assert (answer.text, answer.context, len(answer.candidates), gold.answer) == (
        "dinghy",
        "Owns a dinghy",
        1,
        "dinghy",
    )


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        ("# Exported today\nuser_id,memory\nada,Sails\nbob,Rows", "list.csv", {"ada": ["Sails"], "bob": ["Rows"]}),
        ("user_id,text\nada,Sails\nada,Skis", "list.csv", {"ada": ["Sails", "Skis"]}),
        ("memory,date\nSails,last spring", "list.csv", {"list": ["Sails"]}),
        ('[{"text": "Sails", "user": "ada"}, {"text": "Skis"}]', "list", {"ada": ["Sails", "Skis"]}),
        ("# Memory\n\nHome: Hull\nPet: cat\n", "list.md", {"list": ["Home: Hull", "Pet: cat"]}),
    ],
)
def test_lists_as_people_save_them(content, name, expected):
    assert by_user(contents(content, name)) == expected
