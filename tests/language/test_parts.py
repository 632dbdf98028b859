import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.language import clauses, parts, words


@pytest.mark.parametrize(
    ("unit", "facts"),
    [
        ("Ada is a vet at Oakley in Bath.", ["Ada is a vet.", "Ada is at Oakley.", "Ada is in Bath."]),
        ("Ada owns a van and rents a garage.", ["Ada owns a van.", "Ada rents a garage."]),
        ("Ada plays the harp and the oboe.", ["Ada plays the harp.", "Ada plays the oboe."]),
        ("Ada keeps hens; they lay well.", ["Ada keeps hens.", "Ada said they lay well."]),
        ('Ada said "rent 900, two cats"', ['Ada said "rent 900"', 'Ada said "two cats"']),
    ],
)
def test_a_unit_comes_apart_into_its_facts(unit, facts):
    assert parts.of_unit(unit) == facts


@pytest.mark.parametrize(
    "unit",
    ["Ada is a beginner at chess.", "Ada does not eat pork and beans.", "Ada thinks Bo rows and swims daily."],
)
def test_parts_that_would_mean_something_else_stay_together(unit):
    assert parts.of_unit(unit) == [unit]


WORDS = "Ada is a vet at Oakley in and plays the harp , ; not"


@given(st.lists(st.sampled_from(WORDS.split())).map(" ".join))
def test_parts_invent_no_words(unit):
    assert words.term_set(" ".join(parts.of_unit(unit))) <= words.term_set(unit)


@pytest.mark.parametrize(
    ("text", "lines"),
    [("I rent a flat\nin Leeds", 1), ("I work for\nOakley", 1), ("rent: 900\ncar: none", 2), ("- eggs\n- milk", 2)],
)
def test_only_a_line_break_inside_a_sentence_is_undone(text, lines):
    assert len(clauses.unwrap(text).split("\n")) == lines


@given(st.text(alphabet="ab in,.-: \n"))
def test_unwrapping_keeps_every_offset(text):
    assert clauses.unwrap(text).replace("\n", " ") == text.replace("\n", " ")
