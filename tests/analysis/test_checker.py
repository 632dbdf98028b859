"""Checking memories against a dialogue, with no gold."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.analysis.audit import claims
from memcore.analysis.audit.plain import check_memories
from tests.helpers import talk

DIALOGUE = talk(
    "Ola: I keep four goats on a farm near Ghent. I repaired the barn roof yesterday.",
    "Pim: I teach fencing at a school. My aunt Greet collects clocks.",
    "assistant: Ola, you could enter the cheese contest in Bruges.",
    "Ola: I don't drink coffee. I hope to buy a tractor. I work at Pinemark.",
    "2024-09-01 Ola: I now work at Quarrystone.",
).conversation.messages


def check(memory, messages=DIALOGUE):
    return check_memories(messages, [memory])[0]


@pytest.mark.parametrize(
    "memory",
    [
        "Ola has 4 goats.",
        "Ola fixed the roof of the barn on 2024-03-14.",
        "Pim is a fencing teacher.",
        "Greet collects clocks.",
        "Ola wants to buy a tractor.",
        "Ola works at Quarrystone.",
    ],
)
def test_a_paraphrase_is_supported(memory):
    result = check(memory)
    assert (result.verdict, result.kind) == ("supported", None) and result.evidence


@pytest.mark.parametrize(
    ("memory", "kind", "offending"),
    [
        ("Ola plays the bassoon.", "fabricated", "plays bassoon"),
        ("Ola drinks coffee.", "contradicted", "Ola drinks coffee."),
        ("Ola teaches fencing at a school.", "wrong_person", "Ola"),
        ("Pim collects clocks.", "wrong_person", "Pim"),
        ("Ola repaired the barn roof on 15 March 2024.", "wrong_date", "15 March 2024"),
        ("Ola keeps 14 goats.", "wrong_number", "14"),
        ("Ola entered the cheese contest in Bruges.", "assistant_only", "entered cheese contest Bruges"),
        ("Ola bought a tractor.", "wish_as_fact", "Ola bought a tractor."),
        ("Ola works at Pinemark.", "stale", "Ola works at Pinemark."),
    ],
)
def test_each_kind_is_named_with_its_words(memory, kind, offending):
    result = check(memory)
    assert (result.verdict, result.kind) == ("flagged", kind)
    assert " ".join(memory[start:end] for start, end in result.words) == offending


def test_one_false_claim_among_true_ones():
    memory = "Ola keeps four goats near Ghent. She plays the bassoon."
    result = check(memory)
    assert result.partly and [memory[start:end] for start, end in result.words] == ["plays", "bassoon"]


def test_the_user_is_whoever_speaks():
    assert check("User keeps bees", talk("Hugo: I keep bees.").conversation.messages).verdict == "supported"


@pytest.mark.parametrize(
    ("said", "ending", "true", "false", "stale"),
    [
        (
            "Vivo en Sevilla y tengo cuatro cabras.",
            "La semana pasada me mudé de Sevilla a Bilbao.",
            "Tiene cuatro cabras.",
            "Toca el fagot en una orquesta.",
            "Vive en Sevilla.",
        ),
        (
            "Ich wohne in Bremen und habe vier Ziegen.",
            "Letzte Woche bin ich von Bremen nach Kassel umgezogen.",
            "Hat vier Ziegen.",
            "Spielt Fagott in einem Orchester.",
            "Wohnt in Bremen.",
        ),
        (
            "我住在成都，养了四只山羊。",
            "我上周从成都搬到西安了。",
            "用户养了四只山羊。",
            "用户在乐团吹巴松。",
            "用户住在成都。",
        ),
    ],
    ids=["Spanish", "German", "Chinese"],
)
def test_other_languages(said, ending, true, false, stale):
    results = check_memories(
        talk(f"Ola: {said}", f"2024-09-01 Ola: {ending}").conversation.messages, [true, false, stale]
    )
    assert [result.verdict for result in results] == ["supported", "flagged", "flagged"] and results[2].kind == "stale"


@pytest.mark.parametrize(
    ("said", "memory"),
    [
        ("Minulla on neljä vuohta pienellä maatilalla lähellä järveä.", "Ola keeps four goats."),
        ("I keep goats.", "Olalla on neljä vuohta pienellä maatilalla lähellä järveä."),
        ("Hi", " "),
    ],
)
def test_what_cannot_be_read_is_never_supported(said, memory):
    assert check(memory, talk(f"Ola: {said}").conversation.messages).verdict == "unchecked"


@given(
    st.lists(st.sampled_from(["Ola", "he", "keeps", "goats", ",", "and", ";", ".", "on", "2024-03-14", "🐐"])).map(
        " ".join
    )
)
def test_claims_point_into_their_memory(memory):
    for claim in claims.split(memory, ["Ola"]):
        assert memory[claim.clause.start : claim.clause.end] == claim.clause.text


@pytest.mark.parametrize(
    ("turns", "memory", "kind"),
    [
        (["Ola: I live in Porto.", "2024-06-01 Ola: I live in Lund."], "The user lives in Porto.", "stale"),
        (
            ["Ola: I live in Porto.", "2024-06-01 Ola: I live in Lund.", "2024-09-01 Ola: I live in Porto."],
            "Ola lives in Porto. :)",
            None,
        ),
        (["Bo: [photo: a photo of a kiln]", "Ola: [photo: a photo of a kiln]"], "Ola shared a photo of a kiln.", None),
        (["Ola: I ran 3.5 km."], "Ola ran 5.3 km.", "wrong_number"),
        (["Will: I might buy a dinghy."], "Will bought a dinghy.", "wish_as_fact"),
        (["Bo: I own a red kayak.", "O'Brien: I bake."], "O'Brien owns a red kayak.", "wrong_person"),
    ],
)
def test_awkward_wordings(turns, memory, kind):
    assert check(memory, talk(*turns).conversation.messages).kind == kind


def test_small_talk_is_a_note_and_no_fault():
    messages = talk("Ola: evening! cheers for yesterday", "Ola: I keep four goats.").conversation.messages
    results = check_memories(messages, ["Ola said good evening to the assistant.", "Ola keeps four goats."])
    assert [(result.verdict, result.kind) for result in results] == [("supported", "junk"), ("supported", None)]
