"""Transcripts as people type them, as programs log them, and as meetings are subtitled."""

from datetime import datetime

import pytest

from memcore.formats import read_source
from memcore.formats.builder import role_of
from memcore.formats.chats import plain
from memcore.formats.context import Context
from memcore.formats.sources import Source
from memcore.model.errors import InputError
from tests.helpers import read_content


def said(text, *fields):
    [transcript] = read_content(text, "chat")
    found = [tuple(getattr(message, name) for name in fields) for message in transcript.conversation.messages]
    return found if fields[1:] else [value for (value,) in found]


def skipped(text):
    read_source(Source.of(text, "chat"), context := Context())
    return "\n".join(context.skipped)


@pytest.mark.parametrize(
    "name",
    [
        "Maria de la Cruz",
        "Ines (guest)",
        "ines silva",
        "Silva, Ines",
        "Ines 🌸",
        "+44 7700 900123",
        "SPEAKER_01",
        "李明",
    ],
)
def test_names(name):
    chat = f"Tom: Hello.\n{name}: I live in Madrid.\nTom: I live in Hull."
    assert said(chat, "speaker", "role") == [("Tom", "user"), (name, "user"), ("Tom", "user")]


@pytest.mark.parametrize(
    "chat",
    [
        "User: Hello.\nAssistant: Hello.\nInes: Good morning.\nAssistant: Morning.",
        "User: Hello.\nAssistant: Hello.\nInes: I bought a dinghy.\nUser: Lovely.",
        "User: Hello.\nMark: My boat sank.\nAssistant: Oh.\nMark: It was old.",
        "Ines: Hello.\nAssistant: Hello.\nTom: Morning.\nInes: Morning.",
    ],
)
def test_a_third_speaker(chat):
    assert said(chat, "speaker") == [line.partition(":")[0] for line in chat.splitlines()]


@pytest.mark.parametrize("person", ["User", "Ines"])
@pytest.mark.parametrize(
    "rest",
    [
        "Monday: I suggest swimming.\nTuesday: rest.\nMonday: call your sister.",
        "Pros: cheap.\nCons: slow.",
        "**Swimming:** twice a week.",
        "Here is my list: eggs.",
        "Good news: I found one.",
        "The two are:\nDjango: large.\nFlask: small.",
        "09:00 Breakfast: eggs.",
        "1. Holstein: A large breed.",
    ],
)
def test_labels_in_a_reply_are_text_and_are_reported(person, rest):
    chat = f"{person}: Help?\nAssistant: Yes.\n{rest}\n{person}: Thanks.\nAssistant: Bye."
    assert said(chat, "text") == ["Help?", f"Yes.\n{rest}", "Thanks.", "Bye."]
    assert "kept in the previous message" in skipped(chat)


def test_code_is_text():
    assert said("User: Why?\n```\nuser: root\nHost: a\n```\nAssistant: A typo.", "speaker") == ["User", "Assistant"]


def test_a_remark_after_a_known_name_is_not_another_person():
    chat = "Ines: Hello.\nTom: Hi.\nInes (laughing): I won."
    assert said(chat, "speaker") == ["Ines", "Tom", "Ines"]
    assert skipped(chat) == "Remarks in brackets after a name: 1, at chat, line 3"


def test_assistants_by_name():
    assistants = ["Claude", "agent", "GPT-4o", "Claude 3.5 Sonnet", "AI Assistant", "HelpBot", "Aria (bot)"]
    assert {role_of(name) for name in assistants} == {"assistant"}
    assert {role_of(name) for name in ["Claude Monet", "Talbot", "Estate agent", "Ines (guest)"]} == {"user"}


@pytest.mark.parametrize(
    ("others", "role"), [(["User"], "assistant"), (["Ines"], "assistant"), (["Ines", "Tom"], "user")]
)
def test_claude_is_a_person_only_in_a_group(others, role):
    assert said("".join(f"{name}: Hello.\n" for name in ["Claude", *others]), "role")[0] == role


@pytest.mark.parametrize("name", ["You", "me", "Me"])
def test_a_pronoun_is_not_taken_for_a_name(name):
    assert said(f"{name}: I live in Hull.\nbot: Noted.\n", "speaker") == ["User", "bot"]


def test_me_and_you_stay_two_people():
    assert said("Me: I live in Hull.\nYou: I live in York.\n", "speaker") == ["Me", "User"]


@pytest.mark.parametrize("heading", ["## {}", "### **{}:**", "# 💬 {}", "**{}**", "## {} (2024-03-15 09:00)"])
@pytest.mark.parametrize("names", [("User", "Assistant"), ("Ines", "Tom"), ("You", "ChatGPT"), ("Prompt", "Response")])
def test_headings_as_speakers(heading, names):
    texts = ["Plan my week.", "Monday: swim.\nAda: call her.\n\n#### Costs\n\nNone.", "Thanks."]
    turns = (f"{heading.format(name)}\n\n{text}\n\n---\n\n" for name, text in zip(names * 2, texts, strict=False))
    assert said("My chat\n\n" + "".join(turns), "text") == texts


@pytest.mark.parametrize(
    "document", ["# Memory\n\n## User\n- Lives in Hull\n\n## Work\n- Nurse", "## Added\na\n## Fixed\nb\n## Added\nc"]
)
def test_the_sections_of_a_document_are_not_speakers(document):
    assert not plain.recognises(Source.of(document, "notes"))


@pytest.mark.parametrize(
    "line",
    [
        "2024-03-15 21:05 {}: {}",
        "2024-03-15T21:05:00 {}: {}",
        "2024-03-15 21:05:00\t{}: {}",
        "2024-03-15 21:05:00,000 - INFO - {}: {}",
        "2024-03-15 21:05:00 - chat.app - INFO - {}: {}",
        "2024-03-15 21:05:00 INFO chat: {}: {}",
        "[2024-03-15 21:05:00] [info] {}: {}",
        "2024-03-15 21:05 | {}: {}",
        "[2024-03-15 21:05] <{}> {}",
        "2024-03-15 21:05 [{}] {}",
        "\x1b[32m2024-03-15 21:05\x1b[0m {}: {}",
        "15/03/2024 21:05 {}: {}",
        "Fri, 15 Mar 2024 21:05 {}: {}",
        "March 15, 2024 at 9:05\u202fPM - {}: {}",
        "{} (2024-03-15 21:05): {}",
        "**{}** [15.03.2024 21:05]: {}",
    ],
)
def test_dated_lines(line):
    turns = [("Ines", "I bought a dinghy."), ("Tom", "Nice: where?")]
    log = "\n".join(line.format(*turn) for turn in turns)
    assert said(log, "speaker", "text", "at") == [(*turn, datetime(2024, 3, 15, 21, 5)) for turn in turns]


def test_what_nobody_said_is_left_out_of_a_log():
    log = "2024-03-15 09:00 Ines: One\nTwo\n2024-03-15 09:01 ERROR lost\n  at main\n2024-03-15 09:02 Tom: Three"
    assert said(log, "text") == ["One\nTwo", "Three"]
    assert skipped(log) == "Log lines that are not messages: 2, the first at chat, line 3"


@pytest.mark.parametrize(
    "subtitles",
    [
        "WEBVTT\n\n1\n00:00:01.000 --> 00:00:04.000\nInes Silva: I bought\n\n2\n00:00:04.000 --> 00:00:05.000\n"
        "Ines Silva: a dinghy.\n\n3\n00:00:05.000 --> 00:00:07.000\nTom: Q&A now?\n",
        "WEBVTT - Call\n\nNOTE Ada: no\n\na/1-0\n00:01.000 --> 00:04.000 align:start\n"
        "<v.loud Ines Silva>I <i>bought</i>\na dinghy.</v><v Tom>Q&amp;A now?</v>\n",
        "1\r\n00:00:01,000 --> 00:00:04,000\r\n[Ines Silva]: I bought\r\n\r\n2\r\n00:00:04,000 --> 00:00:05,000\r\n"
        "a dinghy.\r\n[laughter]\r\n- Tom: {\\an8}Q&A now?\r\n",
    ],
    ids=["names", "voice tags", "srt"],
)
def test_subtitles(subtitles):
    assert said(subtitles, "speaker", "text") == [("Ines Silva", "I bought a dinghy."), ("Tom", "Q&A now?")]
    assert "Times of cues" in skipped(subtitles)


def test_rolling_captions_with_no_speakers():
    captions = "WEBVTT\n\n00:01.000 --> 00:02.000\nI<00:01.500><c> keep</c>\n\n00:02.000 --> 00:03.000\nI keep\nhens"
    assert said(captions, "speaker", "text") == [("Speaker", "I keep hens")]
    assert "Unnamed speakers" in skipped(captions)


def test_damaged_cue_times_are_refused():
    with pytest.raises(InputError, match="line 6: a cue's times"):
        read_content("WEBVTT\n\n00:01.000 --> 00:02.000\nAda: Hi\n\n00:02.000 --> 00:", "chat")


def test_a_file_that_the_user_says_is_a_transcript():
    source = Source.of("Ines: One.\nTwo.\nThree.\nFour.", "chat")
    assert not plain.recognises(source)
    [transcript] = plain.read(source, Context())
    assert [message.speaker for message in transcript.conversation.messages] == ["Ines"]
    with pytest.raises(InputError, match="no line names a speaker"):
        plain.read(Source.of("One.\nTwo.", "chat"), Context())
