"""Other systems' records become runs."""

import json
import sqlite3
from contextlib import closing
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.formats.context import Context
from memcore.formats.sources import Source
from memcore.fronts.dashboard.replay import playback
from memcore.fronts.html import desk
from memcore.fronts.html import units as unit_views
from memcore.memory.external.assembly import Assembler
from memcore.model.errors import InputError
from memcore.model.history import UNRECORDED
from memcore.services.importing import survey
from memcore.services.importing.live import Receiver
from memcore.services.importing.survey import Choices
from memcore.services.workspace import database_of, open_trace
from memcore.store import labels
from tests.formats.test_readers import with_one_part_replaced
from tests.helpers import memlens, rows

POINTS = [
    {"memory_content": "Ada keeps hens", "importance": 1},
    {"memory_content": "Ada sells eggs", "importance": 0.5},
    {"memory_content": "Ada keeps geese", "memory_source": "interference"},
]
QUESTION = {"question": "What does Ada keep?", "answer": "Hens", "system_response": "Geese"}
RESULTS = {
    "uuid": "u",
    "user_name": "Ada",
    "sessions": [
        {
            "dialogue": [
                {"role": "user", "content": "Hello. I keep hens, and I sell eggs."},
                {"role": "assistant", "content": "And you keep geese!"},
            ],
            "memory_points": POINTS,
            "extracted_memories": ["Ada keeps hens.", "Ada keeps geese."],
            "questions": [
                QUESTION | {"context": 'Memories for Ada:\n[\n "2025-01-01T10:00:00+00:00: Ada keeps geese."\n]'}
            ],
        }
    ],
}
WHERE = {"uuid": "u", "ssession_id": 0}
VERDICTS = {
    "memory_integrity_records": [
        WHERE | point | {"memory_integrity_score": n} for point, n in zip(POINTS, (2, 1, 2), strict=True)
    ],
    "memory_accuracy_records": [
        WHERE
        | {"memory_content": "Ada keeps hens.", "memory_accuracy_score": 2, "is_included_in_golden_memories": "true"},
        WHERE | {"memory_content": "Ada keeps geese.", "memory_accuracy_score": "judge_failed"},
    ],
    "question_answering_records": [WHERE | QUESTION | {"result_type": "Hallucination"}],
}
ADD_LOG = [
    {
        "user_id": "ada",
        "messages": [
            {"role": "user", "content": "Ada: I live in Hull."},
            {"role": "assistant", "content": "Bo: I row."},
        ],
        "metadata": {"timestamp": "11:53 am on 23 March, 2023"},
        "result": {"results": [{"id": "a", "memory": "Lives in Hull", "event": "ADD"}]},
    },
    {
        "user_id": "ada",
        "messages": [{"role": "user", "content": "Bo: Well?"}, {"role": "user", "content": "Ada: I moved to Leeds."}],
        "result": {
            "results": [
                {"id": "a", "memory": "Lives in Leeds", "event": "UPDATE", "previous_memory": "Lives in Hull"},
                {"id": "a", "memory": "Lives in Leeds", "event": "UPDATE"},
                {"id": "b", "memory": "Owns a van", "event": "DELETE"},
            ]
        },
    },
]
EPISODES = [
    {
        "uuid": "e1",
        "group_id": "ada",
        "content": "Ada: I live in Hull.",
        "valid_at": "2024-01-01T00:00:00Z",
        "created_at": "2025-01-01T10:00:00Z",
    },
    {
        "uuid": "e2",
        "group_id": "ada",
        "content": "Ada(user): I moved.",
        "valid_at": "2024-06-01T00:00:00Z",
        "created_at": "2025-01-01T11:00:00Z",
    },
]
EDGES = [
    {
        "uuid": "f2",
        "group_id": "ada",
        "fact": "Lives in Leeds",
        "episodes": ["e2"],
        "created_at": "2025-01-01T11:00:05Z",
    },
    {"uuid": "f1", "group_id": "ada", "fact": "Lives in Hull", "episodes": ["e1"], "created_at": "2025-01-01T10:00:05Z"}
    | {"valid_at": "2024-01-01T00:00:00Z", "invalid_at": "2024-06-01T00:00:00Z", "expired_at": "2025-01-01T11:00:05Z"},
]
EVENTS = [
    {"type": "message", "speaker": "Ada", "text": "I live in Hull.", "id": "said"},
    {"type": "add", "id": "a", "text": "Lives in Hull", "sources": ["said"]},
    {"type": "search", "query": "Where?", "results": [{"id": "a", "score": 0.8}, "Something else"]},
    {"type": "update", "id": "a", "text": "Lives in Leeds"},
]


def item(key, content, day):
    return {
        "namespace": ["memories", "ada"],
        "key": key,
        "value": {"kind": "Memory", "content": {"content": content}},
        "updated_at": f"2025-01-0{day}",
    }


def span(operation, second, **attributes):
    attributes = {f"gen_ai.memory.{name.replace('_', '.')}": value for name, value in attributes.items()}
    pairs = [
        {"key": key, "value": {"stringValue": value}}
        for key, value in (attributes | {"gen_ai.operation.name": operation}).items()
    ]
    return {"startTimeUnixNano": f"17104932{second:02}000000000", "attributes": pairs}


SPANS = [
    span("upsert_memory", 2, records='[{"id": "a", "content": "Lives in Leeds"}]'),
    span("create_memory", 1, records='[{"id": "a", "content": "Lives in Hull"}]'),
    span("chat", 3),
]
OTLP = {"resourceSpans": [{"scopeSpans": [{"spans": SPANS}]}]}
MOVED = [("Lives in Hull", "superseded"), ("Lives in Leeds", "live")]


@pytest.fixture
def imported(workspace, tmp_path):
    """Imports files, twice, and checks that every step and item of the one run can be shown."""

    def run(*contents):
        paths = [tmp_path / f"file{n}" for n in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        [first], [again] = (workspace.import_files(*paths) for _ in range(2))
        assert workspace.runs() == [first] == [again]
        trace = open_trace(workspace, first.id)
        assert len(playback.window(trace, 1)["steps"]) == first.steps
        assert desk.sheets(trace, labels.items(trace.database, first.id), None)
        return trace

    return run


def statuses(trace):
    return [(unit.text, unit.status) for unit in trace.units()]


def quoted(trace, unit):
    said = {message.id: message.text for message in trace.conversation().messages}
    return [said[span.message][span.start : span.end] for span in unit.sources]


def test_halumem_results_with_verdicts_and_then_our_own_audit(workspace, imported):
    trace = imported(VERDICTS | {"judge": "Solomon"}, RESULTS)
    hens, geese = trace.units()
    assert (quoted(trace, hens), hens.version.fact.inferred) == (["I keep hens, and I sell eggs."], True)
    assert [candidate.version for candidate in trace.answers()["q1"].candidates] == [geese.id]
    theirs = {
        score.name: (score.value, score.value_of_judged)
        for score in workspace.scores(trace.run.id)
        if score.judge == "Solomon"
    }
    assert (theirs["recall"][0], theirs["weighted_recall"][0], theirs["accuracy"]) == (0.5, 0.8333, (0.5, 1))
    assert not trace.run.audited

    workspace.audit(trace.run.id)
    found = {(finding.judge == "Solomon", finding.kind) for finding in workspace.findings(trace.run.id)}
    assert {(True, "wrong_answer"), (True, "fabricated"), (False, "assistant_only")} <= found
    assert workspace.ask(trace.run.id, "Who has hens?").candidates[0].version == hens.id


def test_verdicts_on_another_run_store_nothing(workspace, imported):
    other = json.loads(json.dumps(RESULTS).replace('"Geese"', '"Ducks"'))
    with pytest.raises(InputError, match=r"question_answering_records\[0\]: the run has no such item"):
        imported(other, VERDICTS)
    assert workspace.runs() == []


def test_a_log_of_mem0_calls(imported):
    trace = imported(ADD_LOG)
    assert statuses(trace) == [*MOVED, ("Owns a van", "pruned")]
    assert [quoted(trace, unit) for unit in trace.units()] == [["I live in Hull."], ["I moved to Leeds."], []]
    assert trace.event_steps()["unchanged"] == [4]


def test_whoever_is_the_user_anywhere_in_a_mem0_log_is_a_person():
    def roles(calls):
        contents = survey.of_files([Source.of(json.dumps(calls), "log")], Context())
        return {message.role for message in contents.messages if message.speaker == "Bo"}

    assert roles(ADD_LOG) == {"user"}
    assert roles(ADD_LOG[:1]) == {"assistant"}


def test_the_typescript_builds_history_with_no_dialogue(workspace, imported):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(
            "CREATE TABLE memory_history (memory_id, previous_value, new_value, action, created_at, updated_at)"
        )
        changes = [("a", "Ada lives in Hull", "Ada lives in Leeds", "UPDATE", "2025-01-01", "2025-03-01")]
        changes += [
            (id, None, text, "ADD", "2025-01-01", None)
            for id, text in (("a", "Ada lives in Hull"), ("b", "Ada lives in York"))
        ]
        connection.executemany("INSERT INTO memory_history VALUES (?, ?, ?, ?, ?, ?)", changes)
        connection.commit()
        trace = imported(connection.serialize())
    assert [status for _, status in statuses(trace)] == ["superseded", "live", "live"]
    assert not trace.run.origin.has_dialogue
    workspace.audit(trace.run.id)
    assert [finding.kind for finding in workspace.findings(trace.run.id)] == ["conflict"]
    assert [score.judged for score in workspace.scores(trace.run.id) if score.stage == "extraction"] == [0]


@pytest.mark.parametrize("files", [(EDGES, EPISODES), ({"edges": EDGES, "episodes": EPISODES},)])
def test_graphiti(imported, files):
    trace = imported(*files)
    assert statuses(trace) == MOVED
    old, new = trace.units()
    assert (old.ending.step, old.ending.valid_until, old.ending.successor) == (2, date(2024, 6, 1), None)
    assert (quoted(trace, new), new.version.fact.inferred, new.version.fact.speaker) == (["I moved."], False, "Ada")


def test_two_langgraph_dumps_show_what_was_overwritten(imported):
    trace = imported(
        [item("home", "Lives in Leeds", 3)], [item("home", "Lives in Hull", 1), item("van", "Owns a van", 2)]
    )
    assert statuses(trace) == [MOVED[0], ("Owns a van", "pruned"), MOVED[1]]


def test_a_later_dump_that_only_lacks_its_newest_item(imported):
    profile = item("diet", "", 1) | {"value": {"vegetarian": False}}
    trace = imported([profile, item("van", "Owns a van", 2)], [profile])
    assert statuses(trace) == [("vegetarian: false", "live"), ("Owns a van", "pruned")]


def test_otlp_json(imported):
    trace = imported(OTLP, {"resourceSpans": [{"scopeSpans": [{"spans": [span("create_memory", 9, record_id="b")]}]}]})
    assert statuses(trace) == [*MOVED, (UNRECORDED, "live")]
    assert "capture of content in their instrumentation): 1" in trace.run.origin.skipped[0]


def test_events(imported):
    trace = imported(EVENTS)
    assert statuses(trace) == MOVED
    [search] = trace.answers().values()
    assert (search.is_only_a_search, search.plan, search.context) == (True, None, "Lives in Hull\nSomething else")
    assert list(trace.last_used()) == [trace.units()[0].id]


@pytest.mark.parametrize(
    "memories",
    [
        b"# Memories\n- Ada keeps hens.\n\n- Ada is a pilot.\n",
        b"Memory;Source\nAda keeps hens.;x\nAda is a pilot.;y",
        ["Ada keeps hens.", "Ada is a pilot."],
        [{"text": "Ada keeps hens."}, {"text": "Ada is a pilot."}],
        {"results": [{"id": "a", "memory": "Ada keeps hens."}, {"id": "b", "memory": "Ada is a pilot."}]},
    ],
)
def test_a_transcript_and_a_list_need_no_conversion(imported, memories):
    trace = imported(memories, b"Ada: I keep hens.\nBo: Lovely.")
    assert [(unit.text, quoted(trace, unit)) for unit in trace.units()] == [
        ("Ada keeps hens.", ["I keep hens."]),
        ("Ada is a pilot.", []),
    ]


def test_the_command_audits_what_it_imports(tmp_path):
    (file := tmp_path / "mine.json").write_text(json.dumps({"messages": EVENTS[:1], "memories": ["Ada is a pilot."]}))
    [run] = rows(memlens("import", file, "--system", "Home-made"))
    assert run["system"] == "Home-made" and run["findings"]
    file.write_text(json.dumps({"messages": EVENTS[:1]}))
    assert "memlens replay" in memlens("import", file).stderr


def test_events_that_come_one_at_a_time_and_twice_make_the_same_memory(workspace):
    for position, event in enumerate(EVENTS):
        receiver = Receiver(database_of(workspace))  # as after a restart
        named = {"event_id": str(position)} | ({} if event["type"] == "update" else {"user": "ada"})
        nodes = list(Source.of(json.dumps(event | named), "request").records(Context()))
        assert [receiver.receive(nodes * 2, "events") for _ in range(2)] == [1, 0]
    [run] = workspace.runs()
    assert (run.conversation, run.finished, statuses(open_trace(workspace, run.id))) == ("ada", True, MOVED)


SAMPLES = [RESULTS, VERDICTS, ADD_LOG, EDGES + EPISODES, [item("a", "b", 1)], OTLP, EVENTS, {"memories": ["a"]}]


@pytest.mark.parametrize("sample", SAMPLES, ids=range(len(SAMPLES)))
@given(data=st.data())
def test_any_damage_is_imported_or_explained(sample, data):
    source = Source.of(json.dumps(with_one_part_replaced(sample, data)), "file")
    try:
        contents = survey.of_files([source], Context()).chosen(Choices())
    except InputError as error:
        assert str(error).startswith("file")
        return
    for history in contents.histories:
        steps = [draft.finish() for draft in Assembler().take(history.entries)]
        assert [step.number for step in steps] == list(range(1, len(steps) + 1))


def calls(*pairs):
    """A Mem0 log with a call for each message and the memory that was made of it."""
    return [
        {
            "messages": [{"role": "user", "content": said}],
            "result": {"results": [{"id": kept, "memory": kept, "event": "ADD"}]},
        }
        for said, kept in pairs
    ]


def test_a_wordy_memory_leads_back_to_its_words_and_an_invented_one_to_its_call(imported):
    wordy = (
        "The user expressed profound enthusiasm about acquiring a secondhand kiln, highlighting an enduring "
        "commitment to creative growth and suggesting that craftsmanship occupies a central place in their identity."
    )
    trace = imported(calls(("Morning! Got a secondhand kiln.", wordy), ("Rain again, sigh.", "Owns a vineyard")))
    kiln, vineyard = trace.units()
    assert (quoted(trace, kiln), quoted(trace, vineyard)) == (["Got a secondhand kiln."], [])
    [chapter] = unit_views.history(trace, vineyard, trace.units_by_id())
    assert [quote.message.text for quote in chapter.quotes] == ["Rain again, sigh."]
    assert "The system was given these messages" in playback.window(trace, 2)["steps"][1]["panel"]
