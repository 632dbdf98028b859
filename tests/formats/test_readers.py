import codecs
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.formats import read_file, sources
from memcore.model.errors import InputError
from tests.helpers import read_content

NATIVE = {
    "id": "c1",
    "messages": [
        {"id": "m1", "session": "1", "at": "2022-03-15T09:00:00", "speaker": "Inês", "text": "I sold my kayak."},
        {"id": "m2", "role": "assistant", "text": "Why?"},
    ],
    "questions": [{"id": "q1", "text": "What did Inês sell?", "after": "m1", "gold": "a kayak", "evidence": ["m1"]}],
    "gold_memories": [{"text": "Inês sold a kayak.", "session": "1"}],
}
LOCOMO = {
    "sample_id": "pair",
    "conversation": {
        "speaker_a": "Ada",
        "speaker_b": "Bo",
        "session_10_date_time": "9:05 am on 3 June, 2023",
        "session_10": [{"speaker": "Bo", "dia_id": "D10:1", "text": "Look!", "blip_caption": "a photo of a kiln"}],
        "session_2_date_time": "1:56 pm on 8 May, 2023",
        "session_2": [{"speaker": "Ada", "dia_id": "D2:1", "text": "I have three hens."}],
    },
    "observation": {"session_2_observation": {"Ada": [["Ada keeps hens.", "D2:1"]]}},
    "qa": [
        {"question": "How many hens?", "answer": 3, "evidence": ["D:2:01; D10:1", "D99:1"], "category": 4},
        {"question": "How many hens has Bo?", "adversarial_answer": "3", "evidence": [], "category": 5},
    ],
}
HALUMEM = {
    "uuid": "u-1",
    "persona_info": "Name: Ada Quill; Gender: Female;",
    "sessions": [
        {
            "dialogue": [{"role": "user", "content": "I keep hens.", "timestamp": "Sep 04, 2025, 18:42:18"}],
            "memory_points": [
                {"memory_content": "Ada keeps hens", "is_update": "True", "original_memories": ["Ada keeps ducks"]},
                {"memory_content": "Ada keeps geese", "is_update": "False", "memory_source": "interference"},
            ],
            "questions": [{"question": "What does Ada keep?", "answer": "Hens", "question_type": "Recall"}],
        },
        {"is_generated_qa_session": True},
        {"dialogue": [{"role": "assistant", "content": "Hello again."}]},
    ],
}


def read_one(value):
    [transcript] = read_content(json.dumps(value), "chat.json")
    return transcript


def test_native_keeps_gold_out_of_the_conversation():
    transcript = read_one(NATIVE)
    assert [item.id for item in transcript.conversation.script()] == ["m1", "q1", "m2"]
    assert transcript.gold.answers[0].answer == "a kayak"
    assert transcript.gold.memories[0].text == "Inês sold a kayak."
    assert "a kayak" not in transcript.conversation.model_dump_json()


def test_a_bare_openai_list_with_parts_and_tool_calls():
    transcript = read_one(
        [
            {"role": "developer", "content": "Be brief."},
            {"role": "user", "name": "Ada", "content": [{"type": "text", "text": "See"}, {"type": "image_url"}]},
            {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        ]
    )
    assert (transcript.format, transcript.conversation.id) == ("OpenAI", "chat")
    assert [(m.role, m.speaker, m.text) for m in transcript.conversation.messages] == [
        ("system", "System", "Be brief."),
        ("user", "Ada", "See\n[image_url]"),
        ("assistant", "Assistant", '[{"id": "1"}]'),
    ]


def test_locomo():
    transcript = read_one([LOCOMO])
    first, second = transcript.conversation.messages
    assert (first.id, first.at) == ("D2:1", datetime(2023, 5, 8, 13, 56))
    assert second.text == "Look! [photo: a photo of a kiln]"
    count, trap = transcript.gold.answers
    assert (count.answer, count.evidence, count.category) == ("3", ("D2:1", "D10:1"), "single-hop")
    assert trap.answer is None
    assert [memory.text for memory in transcript.gold.memories] == ["Ada keeps hens."]


def test_locomo_in_its_first_flat_layout():
    flat = LOCOMO["conversation"] | {"qa": LOCOMO["qa"], "sample_id": "pair"}
    assert read_one(flat).conversation == read_one(LOCOMO).conversation


def test_halumem_asks_a_sessions_questions_right_after_it():
    transcript = read_one(HALUMEM)
    assert [item.id for item in transcript.conversation.script()] == ["0:0", "q1", "2:0"]
    assert transcript.conversation.messages[0].speaker == "Ada Quill"
    update, interference = transcript.gold.memories
    assert update.replaces == ("Ada keeps ducks",)
    assert interference.must_not_store and not update.must_not_store


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-le"),
        lambda text: ("\n" + text + "\n\n").replace("\n", "\r\n").encode(),
        lambda text: f"```json\n{text}\n```\n",
    ],
    ids=["bom", "utf-16", "utf-16 with no mark", "crlf", "fenced"],
)
def test_files_as_editors_save_them(save):
    assert read_content(save(json.dumps(NATIVE, indent=2, ensure_ascii=False)), "chat.json") == [read_one(NATIVE)]


@pytest.mark.parametrize("at", ["2024-03-15T09:00:00Z", 1710493200, 1710493200000, "15 March 2024 09:00 UTC"])
def test_ways_to_write_a_time(at):
    [message] = read_one([{"speaker": "Ada", "text": "Hi", "at": at}]).conversation.messages
    assert message.at == datetime(2024, 3, 15, 9, tzinfo=UTC)


def one_message(**fields):
    return json.dumps({"messages": [{"speaker": "Ada", "text": "Hi"} | fields]})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "chat.json: the file is empty"),
        (json.dumps(NATIVE)[:60], "line 1, column .*cut off"),
        ("hello", "this is not JSON"),
        ('{"messages": [],}', "comma"),
        ("// mine\n[]", "no comments"),
        ("[" * 100_000, "nested too deeply"),
        ('{"title": "x"}', "found no .?messages"),
        ('{"messages": []}', "has no messages"),
        (one_message(text=None), r'messages\[0\]: "text" is missing'),
        (one_message(text=["a"]), r"messages\[0\].text: expected text, found a list"),
        (one_message(speaker=None), 'needs a "speaker" or a "role"'),
        (one_message(role="wizard"), '"wizard" is not a role'),
        (one_message(at="01/02/2024"), "could be more than one day"),
        (one_message(at="soon"), "is not a date"),
        (one_message(text="a" * 200_001), "the limit is 200,000"),
        (json.dumps({"messages": NATIVE["messages"] * 2}), r'messages\[2\]: the message id "m1" is used twice'),
        (json.dumps(NATIVE | {"questions": [{"text": "?", "after": "m9"}]}), 'names the message "m9"'),
        (f"{json.dumps(NATIVE)}\n{json.dumps(NATIVE)}", 'line 2: the conversation id "c1" is used twice'),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_names_the_place_and_the_cause(content, message):
    with pytest.raises(InputError, match=message) as raised:
        read_content(content, "chat.json")
    assert str(raised.value).startswith("chat.json")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.json").open("wb") as file:
        file.truncate(sources.MAX_MEGABYTES * 2**20 + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        read_file(path)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


def with_one_part_replaced(value, data):
    if not isinstance(value, dict | list) or not value or data.draw(st.integers(0, 5)) == 0:
        return data.draw(JSON)
    copy = value.copy()
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[key] = with_one_part_replaced(value[key], data)
    return copy


@pytest.mark.parametrize("sample", [NATIVE, LOCOMO, HALUMEM, [{"role": "user", "content": [{"text": "Hi"}]}]])
@given(data=st.data())
def test_any_damage_is_read_or_explained(sample, data):
    try:
        transcripts = read_content(json.dumps(with_one_part_replaced(sample, data)), "chat.json")
    except InputError as error:
        assert str(error).startswith("chat.json")
    else:
        assert all(transcript.key() and transcript.conversation.messages for transcript in transcripts)


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_text_comes_through_unchanged(texts):
    content = json.dumps([{"speaker": "Ada", "text": text} for text in texts], ensure_ascii=False).encode()
    [transcript] = read_content(content, "chat.json")
    assert [message.text for message in transcript.conversation.messages] == texts
