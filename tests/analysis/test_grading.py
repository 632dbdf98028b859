import pytest

from memcore.analysis.audit import scores
from memcore.analysis.audit.grading import Attempt, grade
from memcore.analysis.audit.judge import Judge
from memcore.model.findings import Judgement


@pytest.mark.parametrize(
    ("question", "gold", "answer", "verdict"),
    [
        ("What does Ola keep?", "goats", "She keeps a few goats on her farm.", "correct"),
        ("What does Ola keep?", "goats", "ostriches", "hallucination"),
        ("What does Ola keep?", "goats", "various farm animals", "omission"),
        ("What does Ola keep?", "goats", "I don't know.", "omission"),
        ("What does Ola keep?", "goats", "Unknown - she named no animal.", "omission"),
        ("What does Ola keep?", "goats and hens", "hens", "omission"),
        ("When did she move?", "14 March 2024", "2024-03-14", "correct"),
        ("When did she move?", "14 March 2024", "15 March 2024", "hallucination"),
        ("When did she move?", "14 March 2024", "in 2024", "omission"),
        ("When did she move?", "the week before 9 June 2023", "June 1, 2023", "correct"),
        ("How much is the rent?", "1950", "It is $1,950.", "correct"),
        ("How cold was it?", "-5", "5", "hallucination"),
        ("How far was it?", "3.5 km", "5.3 km", "hallucination"),
        ("What plan has she?", "no data plan", None, "omission"),
        ("Is she a vet?", "No, she is a farmer.", "Yes.", "hallucination"),
        ("What is her blood type?", None, "Not in memory", "correct"),
        ("What is her blood type?", "It is not mentioned.", "AB", "hallucination"),
    ],
)
def test_grades(question, gold, answer, verdict):
    assert grade([Attempt(question, gold, answer)], Judge())[0].verdict == verdict


def judged(measure, verdict, judge="one", **more):
    return Judgement(source="gold", judge=judge, measure=measure, item="0", step=1, verdict=verdict, **more)


def test_halumems_definitions():
    computed = scores.compute(
        [
            judged("integrity", "full", weight=1, category="Event"),
            judged("integrity", "partial", weight=0.5, category="Persona"),
            judged("integrity", "unchecked", weight=0.5),
            judged("integrity", "none", must_not_store=True),
            judged("integrity", "partial", must_not_store=True),
            judged("accuracy", "full", in_gold=True),
            judged("accuracy", "partial", in_gold=True),
            judged("accuracy", "none"),
        ]
    )
    assert {(score.name, score.category): (score.value, score.value_of_judged) for score in computed} == {
        ("recall", None): (0.3333, 0.5),
        ("recall", "Event"): (1, 1),
        ("recall", "Persona"): (0, 0),
        ("weighted_recall", None): (0.625, 0.8333),
        ("weighted_recall", "Event"): (1, 1),
        ("weighted_recall", "Persona"): (0.5, 0.5),
        ("false_memory_resistance", None): (0.5, 0.5),
        ("accuracy", None): (0.5, 0.5),
        ("target_precision", None): (0.75, 0.75),
        ("f1", None): (0.4615, 0.6),
    }


def test_two_judges_are_not_mixed():
    computed = scores.compute([judged("answer", "correct"), judged("answer", "omission", judge="two")])
    assert {score.judge: score.value for score in computed if score.name == "answer_correct"} == {"one": 1, "two": 0}
