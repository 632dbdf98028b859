"""Dialogue from files of spans and from Langfuse's exports."""

import csv
import io
import json
import random
import re

import pytest

from memcore import formats
from memcore.model.errors import InputError
from tests.intake import trace_of
from tests.spans import WEATHER, WEATHER_DIALOGUE, chat, genai, turn, weather_chat

TRACE = {
    "id": "t",
    "timestamp": "2026-03-01T09:00:00Z",
    "userId": "ada",
    "sessionId": "s",
    "tags": [],
    "projectId": "p",
}
OBSERVATIONS = [
    {"id": f"o{end}", "traceId": "t", "type": "GENERATION", "startTime": f"2026-03-01 09:0{end}:00.000000"}
    | {"userId": "ada", "input": json.dumps(WEATHER[: end - 1]), "output": json.dumps(WEATHER[end - 1])}
    for end in (7, 5, 3)
]
ANONYMOUS = [each | {"userId": None} for each in OBSERVATIONS]


def printed(spans):
    return "".join(each.to_json(indent=None) + "\n" for each in spans)


def in_a_bucket(rows):
    renamed = ({re.sub("([A-Z])", r"_\1", name).lower(): value for name, value in row.items()} for row in rows)
    return "\n".join(map(json.dumps, renamed))


def table(rows):
    writer = csv.DictWriter(file := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def pairs(messages):
    return [(each.role, each.text) for each in messages if each.role != "log"]


def read(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    [transcript] = formats.read_file(folder if len(files) > 1 else folder / name)
    return transcript.conversation.id, pairs(transcript.conversation.messages)


@pytest.mark.parametrize(
    "files",
    [
        {"spans.json": printed(weather_chat(genai))},
        {"trace.json": json.dumps({"trace": TRACE | {"input": "Not this"}, "observations": ANONYMOUS})},
        {"page.json": json.dumps({"data": OBSERVATIONS, "meta": {}})},
        {"table.json": json.dumps(OBSERVATIONS)},
        {"table.csv": table(OBSERVATIONS)},
        {"observations_v2.jsonl": in_a_bucket(OBSERVATIONS)},
        {"traces.jsonl": in_a_bucket([TRACE]), "observations.jsonl": in_a_bucket(ANONYMOUS), "scores.jsonl": "{}"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_every_export_gives_the_same_dialogue(tmp_path, files):
    assert read(tmp_path, files) == ("ada", WEATHER_DIALOGUE)


def test_a_session_without_its_calls_is_read_from_its_traces(tmp_path):
    traces = [
        TRACE | {"input": {"args": ["I live in Hull."], "kwargs": {}}, "output": "Noted."},
        TRACE | {"id": "u", "timestamp": "2026-03-01T09:01:00Z", "input": {"query": "Where?"}, "output": '"Hull."'},
    ]
    _, said = read(tmp_path, {"session.json": json.dumps({"id": "s", "traces": traces})})
    assert said == [("user", "I live in Hull."), ("assistant", "Noted."), ("user", "Where?"), ("assistant", "Hull.")]


def test_a_file_without_content_says_what_to_turn_on(tmp_path):
    with pytest.raises(InputError, match="capture of content"):
        read(tmp_path, {"spans.json": printed(turn("ada", {"gen_ai.operation.name": "chat"}))})


def test_an_export_is_the_transcript_of_its_own_users_only(workspace, tmp_path):
    (export := tmp_path / "table.csv").write_text(table(OBSERVATIONS))
    events = [{"type": "add", "user": user, "text": "Lives in Hull"} for user in ("ada", "bo")]
    (memories := tmp_path / "memories.json").write_text(json.dumps(events))
    runs = workspace.import_files(memories, export)
    assert {run.conversation: run.has_dialogue for run in runs} == {"ada": True, "bo": False}


def test_a_later_file_adds_only_its_new_messages_to_a_project(workspace, tmp_path):
    said = [("user" if number % 2 == 0 else "assistant", f"Message {number}") for number in range(8)]
    memory = {"gen_ai.operation.name": "create_memory", "gen_ai.memory.store.id": "ada"}
    for end in (6, 8):
        (file := tmp_path / f"{end}.json").write_text(printed(turn("ada", chat(said[:end]), memory)))
        workspace.import_files(file, project="shop")
    assert pairs(trace_of(workspace, "ada").conversation().messages) == said


@pytest.mark.parametrize("seed", range(25))
def test_each_message_is_kept_as_often_as_it_was_said(tmp_path, seed):
    """Three chats of one user go on at once, with repeated words, edits, new replies, tools and spans sent twice."""
    rng = random.Random(seed)
    window, chats = rng.choice([3, 5, 100]), [[("assistant", f"Welcome to chat {number}")] for number in range(3)]
    expected, spans = [], []

    def call(history, *new):
        reply = ("assistant", f"Reply {len(spans)}")
        history += new
        expected.extend([*new, reply])
        made = turn("ada", chat([("system", "Be brief."), *history[-window:], reply]))
        spans.extend(made * rng.choice([1, 1, 2]))
        history.append(reply)

    for number in range(20):
        history = rng.choice(chats)
        move = rng.choice(["say", "say", "again", "edit", "tool"]) if history[1:] else "begin"
        if move == "begin":
            expected += history if expected else [("system", "Be brief."), *history]
        if move == "again":
            history.pop()
            call(history)
        elif move == "edit":
            del history[-2:]
            call(history, ("user", f"Edit {number}"))
        elif move == "tool":
            call(history, ("tool", "ok"))
        else:
            call(history, ("user", rng.choice(["yes", "yes", "no", f"Fact {number}"])))
    assert read(tmp_path, {"spans.json": printed(spans)}) == ("ada", expected)
