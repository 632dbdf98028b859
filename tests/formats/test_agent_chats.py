"""Chats in JSON that hold more than was said: branches, tools, reasoning, and context that a program added."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.formats.chats import trees
from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.sources import Source
from memcore.model.errors import InputError
from memcore.services.importing import survey
from tests.formats.test_chats import LONGMEMEVAL, contents_of, node, said, zipped
from tests.formats.test_readers import with_one_part_replaced
from tests.helpers import read_content

HENS, HOW_MANY = ("user", "I keep hens."), ("assistant", "How many?")
BRIEF, RAIN = ("system", "Be brief."), ("tool", "Rain")
ROOT = "00000000-0000-4000-8000-000000000000"


def text(words, type="text"):
    return {"type": type, "text": words}


def lines(values):
    return "\n".join(map(json.dumps, values))


def dialogue(value):
    return said(json.dumps(value), "role", "text")


def skipped(value):
    counted = (each.split(": ") for each in contents_of(lines([value])).skipped if not each.startswith("Fields"))
    return {what: int(rest.split(",")[0]) for what, rest, *_ in counted}


def claude(id, parent, words, sender="human"):
    return {"uuid": id, "parent_message_uuid": parent, "sender": sender, "text": words}


def libre(id, parent, words, is_user=True, **more):
    return {"messageId": id, "parentMessageId": parent, "isCreatedByUser": is_user, "text": words} | more


def code(id, parent, content, type="user", **more):
    line = {"type": type, "uuid": id, "parentUuid": parent, "sessionId": "s"}
    return line | {"message": {"role": type, "content": content}} | more


def event(type, **fields):
    return {"timestamp": "2025-01-02T09:00:00Z", "type": "event_msg", "payload": {"type": type} | fields}


def constructor(name, fields):
    return {"lc": 1, "type": "constructor", "id": ["langchain", "schema", "messages", name], "kwargs": fields}


ANTHROPIC = {
    "system": [text("Be brief.")],
    "messages": [
        {"role": "user", "content": "I keep hens."},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use", "id": "t"}]},
        {"role": "user", "content": [{"type": "tool_result", "content": [text("Rain")]}]},
        {"role": "assistant", "content": [text("How many?")]},
    ],
}
ITEMS = [
    {"type": "message", "role": "user", "content": [text("I keep hens.", "input_text")]},
    {"type": "reasoning", "summary": [], "content": [text("Hm.", "reasoning_text")]},
    {"type": "function_call", "call_id": "c", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "c", "output": "Rain"},
    {"type": "message", "role": "assistant", "content": [text("How many?", "output_text")]},
]
GEMINI = {
    "systemInstruction": {"parts": [{"text": "Be brief."}]},
    "contents": [
        {"parts": [{"text": "I keep hens.", "function_call": None, "thought": None}]},
        {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"thoughtSignature": "x", "functionCall": {}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "weather", "response": "Rain"}}]},
        {"role": "model", "parts": [{"text": "How many?", "thoughtSignature": "x"}, {"thoughtSignature": "x"}]},
    ],
}
AI_STUDIO = {
    "systemInstruction": {"text": "Be brief."},
    "chunkedPrompt": {
        "chunks": [
            {"role": "user", "driveImage": {"id": "x"}},
            {"role": "user", "text": "I keep hens."},
            {"role": "model", "text": "Hm.", "isThought": True},
            {"role": "model", "text": "How many?", "parts": [{"text": "How "}, {"text": "many?"}]},
        ],
        "pendingInputs": [{"role": "user", "text": "Thr"}],
    },
}
LANGCHAIN = [
    ("system", "SystemMessage", {"content": "Be brief."}),
    ("human", "HumanMessage", {"content": "I keep hens.", "name": None, "id": None}),
    ("ai", "AIMessage", {"content": "", "tool_calls": [{"name": "weather"}]}),
    ("tool", "ToolMessage", {"content": "Rain"}),
    ("AIMessageChunk", "AIMessageChunk", {"content": [{"type": "reasoning"}, text("How many?")]}),
]
CLAUDE = {
    "chat_messages": [
        claude("a", ROOT, "I keep ducks."),
        claude("b", "a", "Quack.", "assistant"),
        claude("c", ROOT, "I keep hens."),
        claude("d", "c", "How many?", "assistant"),
    ]
}
REPLIES = [
    libre("b", "a", "The key is wrong.", False, error=True),
    libre("c", "a", "", False, content=[{"type": "think"}, None, text({"value": r"How many? \ue202turn0search1"})]),
]
LIBRECHAT = {"conversationId": "x", "messages": [libre("a", ROOT, "I keep hens."), *REPLIES]}
CLAUDE_CODE = [
    {"type": "summary", "summary": "Poultry", "leafUuid": "z"},
    code("a", None, "Caveat: local commands follow.", isMeta=True),
    code("b", "a", "<command-name>/model</command-name>\n  <command-args>large</command-args>"),
    code("old", "b", "I keep ducks."),
    code("c", "b", [text("<ide_opened_file>coop.py</ide_opened_file>"), text("I keep hens.")]),
    code("d", "c", [{"type": "tool_use"}], "assistant"),
    code("e", "d", [{"type": "tool_result", "content": "I am a file."}, text("[Request interrupted by user]")]),
    {"type": "system", "subtype": "compact_boundary", "uuid": "f", "parentUuid": None, "logicalParentUuid": "e"},
    code("g", "f", "The user keeps hens.", isCompactSummary=True),
    code("h", "g", [text("How many?")], "assistant"),
    code("side", None, "You are a researcher.", isSidechain=True),
]
CODEX = [
    {"type": "session_meta", "payload": {"id": "s", "source": "cli"}},
    {"type": "response_item", "payload": {"type": "message", "role": "user", "content": [text("<environment>")]}},
    event("user_message", message="I keep ducks."),
    event("agent_message", message="Quack."),
    event("thread_rolled_back", num_turns=1),
    event("user_message", message="# Context from my IDE setup:\ncoop.py\n\n## My request for Codex:\nI keep hens."),
    event("item_completed", item={"type": "UserMessage", "content": [text("I keep hens.")]}),
    event("agent_reasoning", text="Hm."),
    event("item_completed", item={"type": "AgentMessage", "content": [text("How many?", "Text")]}),
    {"type": "compacted", "payload": {"message": "The user keeps hens."}},
]
WITH_TOOLS, PLAIN = [BRIEF, HENS, RAIN, HOW_MANY], [HENS, HOW_MANY]
SAMPLES = {
    "Anthropic": (ANTHROPIC, WITH_TOOLS),
    "Responses items": (ITEMS, WITH_TOOLS[1:]),
    "Responses request": ({"instructions": "Be brief.", "input": ITEMS}, WITH_TOOLS),
    "Responses request in text": ({"model": "m", "input": "I keep hens."}, [HENS]),
    "Responses output": ({"object": "response", "output": ITEMS[1:]}, [RAIN, HOW_MANY]),
    "Gemini request": (GEMINI, WITH_TOOLS),
    "Gemini history": (GEMINI["contents"], WITH_TOOLS[1:]),
    "OpenTelemetry parts": ([{"role": "user", "parts": [{"type": "text", "content": "I keep hens."}]}], [HENS]),
    "AI Studio": (AI_STUDIO, [BRIEF, *PLAIN]),
    "messages_to_dict": ([{"type": type, "data": fields} for type, _, fields in LANGCHAIN], WITH_TOOLS),
    "dumpd": ([constructor(name, fields) for _, name, fields in LANGCHAIN], WITH_TOOLS),
    "model_dump": ({"messages": [{"type": type} | fields for type, _, fields in LANGCHAIN]}, WITH_TOOLS),
    "Claude": (CLAUDE, PLAIN),
    "LibreChat flat": (LIBRECHAT, PLAIN),
    "LibreChat recursive": (
        {"conversationId": "x", "messagesTree": [libre("a", ROOT, "I keep hens.", children=REPLIES)]},
        PLAIN,
    ),
    "Claude Code": (CLAUDE_CODE, PLAIN),
    "Codex": (CODEX, PLAIN),
}


@pytest.mark.parametrize(("sample", "expected"), SAMPLES.values(), ids=SAMPLES)
def test_only_what_was_said_is_read_by_replay_and_by_import(sample, expected):
    content = lines(sample if isinstance(sample, list) else [sample])
    assert dialogue(sample) == said(content, "role", "text") == expected
    assert survey.of_files([Source.of(content, "chat")], Context()).transcripts == contents_of(content).transcripts


@pytest.mark.parametrize("name", SAMPLES)
@given(data=st.data())
def test_any_damage_is_read_or_explained(name, data):
    try:
        assert read_content(json.dumps(with_one_part_replaced(SAMPLES[name][0], data)), "chat")
    except InputError as error:
        assert str(error).startswith("chat")


def test_what_is_left_out_is_named():
    assert skipped(ANTHROPIC) == skipped(ITEMS) == {"Reasoning": 1, "Tool calls": 1}
    assert skipped(AI_STUDIO) == {"Attachments": 1, "Reasoning": 1, "Drafts that were never sent": 1}
    assert skipped(CLAUDE) == {trees.EDITED_AWAY: 2}
    assert skipped(CODEX)["Messages that were rolled back"] == 2
    assert skipped(CLAUDE_CODE) == {
        "Records that are not messages": 2,
        "Lines of subagents": 1,
        "Commands, notices and context that the program added": 5,
        trees.EDITED_AWAY: 1,
        "Tool calls": 1,
        "Tool results": 1,
        "Summaries of earlier messages": 1,
    }


def test_a_system_prompt_and_tool_results_leave_the_other_ids_alone():
    result = {"type": "tool_result", "content": {"sky": "grey"}}
    chat = {"system": "Be brief.", "messages": [{"role": "user", "content": [result, text("I keep hens.")]}]}
    assert said(json.dumps(chat), "id", "role", "text") == [
        ("system", *BRIEF),
        ("m1.1", "tool", '{"sky": "grey"}'),
        ("m1", *HENS),
    ]


def test_a_response_may_have_a_text_setting():
    assert dialogue({"text": {"format": {"type": "text"}}, "output": ITEMS[-1:]}) == [HOW_MANY]


@pytest.mark.parametrize(
    "fields", [{"type": "phone_call"}, {"type": "user", "parentUuid": "a"}, {"parts": []}, {"type": "human"}]
)
def test_a_native_message_may_have_the_fields_of_other_formats(fields):
    assert dialogue([{"speaker": "Ada", "text": "I keep hens."} | fields]) == [HENS]


@pytest.mark.parametrize(
    "reply",
    [
        "Hull is wet. \ue200cite\ue202turn0search1\ue202turn0news2\ue201",
        '\ue200entity\ue202["city","Hull","a port"]\ue201 is wet.',
        "Hull is \ue200url\ue202wet\ue202https://a.example\ue201.",
        "\ue203Hull is wet.\ue204\ue206",
        "Hull is wet【4:0†source】.",
        "Hull is wet. :contentReference[oaicite:0]{index=0}",
    ],
    ids=range(6),
)
def test_chatgpt_loses_its_citation_markers(reply):
    chat = {"mapping": {"a": node(None, "user", "【天気】\ue201"), "b": node("a", "assistant", reply)}}
    assert dialogue(chat) == [("user", "【天気】\ue201"), ("assistant", "Hull is wet.")]


def test_claude_follows_the_branch_on_show():
    assert dialogue(CLAUDE | {"current_leaf_message_uuid": "b"})[-1] == ("assistant", "Quack.")


def test_a_missing_parent_loses_no_message():
    chat = [claude("a", ROOT, "One"), claude("b", "a", "Two"), claude("c", "gone", "Three")]
    session = [code("a", "gone", "One"), code("b", "gone", "Two"), code("c", None, "Three", sessionId="next")]
    for sample in ({"chat_messages": chat}, session):
        assert [words for _, words in dialogue(sample)] == ["One", "Two", "Three"]
        assert skipped(sample) == {trees.MISSING_PARENTS: 1}


def test_claude_code_keeps_what_was_typed_while_it_worked():
    def queued(id, parent, prompt):
        attachment = {"type": "queued_command", "prompt": prompt}
        return {"type": "attachment", "uuid": id, "parentUuid": parent, "attachment": attachment}

    session = [
        code("a", None, "What is a <system-reminder> tag?"),
        queued("b", "a", "<task-notification>Done</task-notification>"),
        queued("c", "b", "I keep hens."),
    ]
    assert dialogue(session) == [("user", "What is a <system-reminder> tag?"), HENS]


def test_a_folder_of_sessions():
    files = {
        f"{ROOT}.jsonl": lines(CLAUDE_CODE),
        f"{ROOT}/tool-results/1.txt": "Ada: I am a file.",
        "sessions-index.json": {"entries": []},
        "only-a-summary.jsonl": lines(CLAUDE_CODE[:1]),
        "subagent.jsonl": lines([{"type": "session_meta", "payload": {"source": {"subagent": "review"}}}, *CODEX[1:]]),
    }
    assert said(zipped(files), "role", "text") == PLAIN


def test_longmemeval_asks_on_its_question_date():
    def conversation(day):
        [transcript] = read_content(json.dumps(LONGMEMEVAL | {"question_date": day}), "chat")
        return transcript.conversation

    *_, clock, question = conversation("2023/06/01 (Thu) 00:58").script()
    assert (clock.role, clock.day, question.after) == ("log", date(2023, 6, 1), clock.id)
    assert conversation("2023/05/27 (Sat) 23:00") == conversation(None)


@st.composite
def forests(draw):
    """Each id's parent, and the way down to each id."""
    parents, paths = {}, {None: []}
    for id in map(str, range(draw(st.integers(1, 12)))):
        parents[id] = draw(st.sampled_from(list(paths)))
        paths[id] = [*paths[parents[id]], id]
    return parents, paths


@given(forests(), st.data())
def test_the_walk_finds_the_way_to_any_message_in_any_order(forest, data):
    parents, paths = forest
    leaf = data.draw(st.sampled_from(list(parents)))
    shuffled = dict(data.draw(st.permutations(list(parents.items()))))
    assert trees.branch(Node({}, "chat"), shuffled, leaf) == paths[leaf]
    assert trees.branch(Node({}, "chat"), shuffled)[-1] not in parents.values()


@given(forests().filter(lambda forest: any(forest[0].values())))
def test_each_format_reads_the_newest_branch_and_counts_the_rest(forest):
    parents, paths = forest
    newest = paths[list(parents)[-1]]
    for sample in (
        {"mapping": {id: node(parent, "user", id) for id, parent in parents.items()}},
        {"chat_messages": [claude(id, parent or ROOT, id) for id, parent in parents.items()]},
        {"conversationId": "x", "messages": [libre(id, parent or ROOT, id) for id, parent in parents.items()]},
        [code(id, parent, id) for id, parent in parents.items()],
    ):
        assert [words for _, words in dialogue(sample)] == newest
        assert skipped(sample).get(trees.EDITED_AWAY, 0) == len(parents) - len(newest)


@given(st.dictionaries(st.sampled_from("abcd"), st.sampled_from([*"abcde", None]), min_size=1))
def test_any_links_give_a_branch_or_an_error(parents):
    try:
        branch = trees.branch(Node({}, "chat"), parents)
    except InputError as error:
        assert "the tree of messages is broken" in str(error)
    else:
        assert [parents[id] for id in branch] == [None, *branch[:-1]]
