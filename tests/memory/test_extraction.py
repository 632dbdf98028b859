import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.memory.builtin.local.extractor import LocalExtractor
from memcore.memory.builtin.pipeline.protocols import Turn
from tests.helpers import Replayed, talk


def extract(*turns):
    *earlier, message = talk(*turns).conversation.messages
    return LocalExtractor().extract([Turn(message, earlier)])[0]


def facts(*turns):
    return [draft.fact.text for draft in extract(*turns).drafts]


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("I sold my kayak yesterday.", ["Ines sold their kayak on 14 March 2024."]),
        ("Oh, by the way, I teach Latin!", ["Ines teaches Latin."]),
        ("Remind me that Ilse is vegan.", ["Ilse is vegan."]),
        ("My uncle worked in a coal mine.", ["Ines's uncle worked in a coal mine."]),
        ("The blue bike is mine.", ["The blue bike is Ines's."]),
        ("I don't eat pork.", ["Ines does not eat pork."]),
        ("I live in Faro, and I work at Tilecraft.", ["Ines lives in Faro.", "Ines works at Tilecraft."]),
        ("Just got back from Oslo.", ["Ines just got back from Oslo."]),
        ("If I pass, I might buy a van.", ["If Ines passes, they might buy a van."]),
        ("My uncle Rui keeps goats. He sells cheese.", ["Ines's uncle Rui keeps goats.", "Rui sells cheese."]),
        ('I read "My Brilliant Friend" twice.', ['Ines read "My Brilliant Friend" twice.']),
        ("I saw Dr. Okafor about my knee.", ["Ines saw Dr. Okafor about their knee."]),
        ("Awesome 💪 I passed my driving test.", ["Ines passed their driving test."]),
        ("I joined a choir and have been singing alto.", ["Ines joined a choir and has been singing alto."]),
        ("When I was ten, my family and I toured Peru.", ["When Ines was ten, their family and Ines toured Peru."]),
        ("Don't feel like I'm coping with algebra.", ["Ines does not feel like they are coping with algebra."]),
        ("[photo: a photo of a van is being towed]", ["Ines shared a photo: a van is being towed."]),
        ("我养了一只猫。", ["Ines: 我养了一只猫。"]),
    ],
)
def test_facts_stand_alone(said, stored):
    assert facts(f"Ines: {said}") == stored


@pytest.mark.parametrize(
    ("asked", "reply", "stored"),
    [
        ("So you are left-handed?", "Yes, that's right.", "Ines is left-handed."),
        ("Do you smoke cigars?", "No.", "Ines does not smoke cigars."),
    ],
)
def test_a_short_reply_is_read_with_its_question(asked, reply, stored):
    [draft] = extract(f"assistant: {asked}", f"Ines: {reply}").drafts
    assert draft.fact.text == stored
    assert [span.message for span in draft.fact.sources] == ["m1", "m2"]


@pytest.mark.parametrize(
    ("turn", "reason"),
    [
        ("assistant: You own a tuba.", "assistant"),
        ("system: The user is a pilot.", "system"),
        ("tool: I am a teapot.", "tool"),
        ("Ines: Where can I buy stamps?", "question"),
        ("Ines: Wow, thanks!", "small_talk"),
    ],
)
def test_what_is_dropped_has_a_reason(turn, reason):
    extraction = extract(turn)
    assert (extraction.drafts, [dropped.reason for dropped in extraction.dropped]) == ([], [reason])


@pytest.mark.parametrize(
    ("before", "stored"),
    [
        (
            "Bo: What is the feed for the hens in the yard?",
            'Asked "What is the feed for the hens in the yard?", Ines said they peck',
        ),
        ("assistant: The hens in the yard get a fine feed.", "Ines said they peck"),
        ("assistant: Is the feed for your prize hens ready?", "Ines said they peck"),
        (
            "assistant: What is the feed for the hens in the yard?",
            'Asked "What is the feed for the hens in the yard?", Ines said they peck',
        ),
    ],
)
def test_a_remark_about_something_unnamed_quotes_an_assistant_only_for_an_open_question(before, stored):
    assert facts(before, "Ines: They peck at barley, snails and lettuce.")[0].startswith(stored)


@pytest.mark.parametrize("reply", ["Thanks, Bo.", "Just a few things to note."])
def test_words_that_answer_nothing_are_not_stored_as_an_answer(reply):
    assert not any("answered" in fact for fact in facts("Bo: What would you like help with?", f"Ines: {reply}"))


@pytest.mark.parametrize("joint", ["'cause", "cuz", "because", "since", "cos"])
def test_no_fact_ends_in_a_conjunction(joint):
    stored = facts(f"Ines: I'm opening a pottery shop {joint} I'm passionate about clay and it'd be great to share it.")
    assert stored[0].startswith("Ines is opening a pottery shop")
    assert not any(fact.endswith(("because.", f"{joint}.")) for fact in stored)


def test_a_short_correction_replaces_a_whole_word():
    assert facts("Ines: I keep 2 cats born in 2022.", "Ines: I meant 3, not 2.") == ["Ines keeps 3 cats born in 2022."]


def test_spans_count_code_points():
    text = "🎉🎉! I adopted a ferret."
    [span] = extract(f"Ines: {text}").drafts[0].fact.sources
    assert text[span.start : span.end] == "I adopted a ferret."


def test_the_gate_records_the_score_that_fell_short():
    replayed = Replayed("Ines: I keep bees.", gate=0.99)
    assert replayed.live == []
    assert 0 < replayed.only("dropped").score.total < 0.99
    assert replayed.events[-1].type == "nothing_to_store"


WORDS = """I I'm my we you he her it there and but if not yesterday last week Rui sister in with sold keep
    the Yes typo 我 🎉 , . ! ? ; - " [photo: ] \n"""


@given(st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=4), max_size=25).map(" ".join))
def test_any_message_gives_spans_inside_it(text):
    extraction = extract("Bo: Where do you live?", f"Ines: {text}")
    spans = [draft.fact.sources[-1] for draft in extraction.drafts] + [dropped.span for dropped in extraction.dropped]
    assert bool(spans) == bool(text.strip())
    assert all(span.message == "m2" and 0 <= span.start < span.end <= len(text) for span in spans)


def test_he_is_not_given_to_an_earlier_person_when_the_sentence_names_another():
    assert facts("Ines: My aunt Esme visited.", "Ines: I heard from Anselm that he sells books.") == [
        "Ines heard from Anselm that he sells books."
    ]
    assert facts("Ines: I'd better sell my canoe.") == ["Ines had better sell their canoe."]


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("```\nfor row in rows:\n    print(row)\n```", "code"),
        ('<channel id="c_81" client="relay" ts="1712"/>', "metadata"),
        ("[Recalled memories]\n- Ines owns a kayak.", "recall"),
        ("Fix the grammar: I is a farmer. I has two tractor.", "pasted"),
        ("Let's pretend I'm a duchess. I own three castles.", "role_play"),
        ("Make the second paragraph shorter.", "request"),
        ("My wifi password is Tr0ub4dor&3", "secret"),
    ],
)
def test_words_that_are_no_claim_of_the_speakers_are_dropped_as_what_they_are(said, reason):
    extraction = extract(f"Ines: {said}")
    assert (extraction.drafts, extraction.dropped[-1].reason) == ([], reason)


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("coeliac fyi", ['Ines said "coeliac fyi"']),
        ("i live in faro", ["Ines lives in faro."]),
        ("got 2 dogs, shes the older one lol", ['Ines said "got 2 dogs, shes the older one lol"']),
        ("Não gosto nada de coentros.", ["Ines: Não gosto nada de coentros."]),
        ("I teach at a school in\nBraga.", ["Ines teaches at a school in Braga."]),
        ("I'm left-handed, so suggest a good pair of scissors.", ["Ines is left-handed."]),
        ("I'm a welder based in Faro.", ["Ines is a welder based in Faro."]),
        (
            "My coach is Dr. Rui and I'm training for a race.",
            ["Ines's coach is Dr. Rui.", "Ines is training for a race."],
        ),
    ],
)
def test_only_what_the_rules_are_sure_of_is_rewritten(said, stored):
    assert facts(f"Ines: {said}") == stored


def test_a_standing_instruction_is_kept_in_its_own_words():
    [draft] = extract("Ines: From now on, give me prices in euros.").drafts
    assert draft.fact.is_instruction and "From now on, give me prices in euros." in draft.fact.text


def test_a_long_pasted_text_is_dropped_to_its_end():
    letter = " ".join(f"I have worked at branch {number} for {number + 2} years." for number in range(40))
    assert facts(f"Ines: Please proofread this letter from my uncle:\n\n{letter}") == []


def test_a_bare_reply_to_a_question_for_a_secret_is_dropped():
    extraction = extract("assistant: What is your password?", "Ines: marrow77")
    assert (extraction.drafts, extraction.dropped[0].reason) == ([], "secret")


def test_a_yes_to_a_question_with_no_content_stores_nothing():
    assert facts("Bo: And you ?", "Ines: Yes.") == []
