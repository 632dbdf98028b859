import re
from datetime import date

import pytest

from tests.helpers import Replayed


def test_a_repeat_is_folded_in_with_both_sources():
    replayed = Replayed("Ola: I collect stamps.", "2024-04-01 Ola: Like I said, I collect stamps.")
    assert replayed.live == ["Ola collects stamps."]
    assert replayed.only("merged").repeat
    assert [span.message for span in replayed.units[-1].sources] == ["m1", "m2"]


def test_fragments_merge_and_name_their_parents():
    replayed = Replayed("Ola: I'd like a green tea.", "Ola: I take my green tea with honey.")
    merged = replayed.only("merged")
    assert replayed.live == ["Ola would like a green tea, and takes their green tea with honey."]
    assert replayed.units[-1].version.parents == (merged.stored, merged.incoming)
    assert merged.neighbours[0].version == merged.stored


def test_a_change_ends_the_old_facts_world_time():
    replayed = Replayed("Ola: I work at Pinemark.", "2024-06-03 Ola: I now work at Quarrystone.")
    old, new = replayed.units
    assert (old.status, old.ending.valid_until, old.is_history) == ("superseded", date(2024, 6, 3), True)
    assert (new.status, new.version.unit, new.version.parents) == ("live", old.version.unit, (old.id,))


def test_a_correction_says_that_it_was_never_true():
    replayed = Replayed("Ola: My cat is called Mitzy.", "Ola: Oops, I meant my cat is called Mitzi.")
    assert replayed.live == ["Ola's cat is called Mitzi."]
    assert replayed.units[0].ending.never_true


def test_old_news_that_arrives_late_is_history():
    replayed = Replayed("2024-08-01 Ola: I live in Ghent.", "2023-02-01 Ola: I live in Lille.")
    assert replayed.live == ["Ola lives in Ghent."]
    assert replayed.units[1].ending.valid_until == date(2024, 8, 1)


def test_one_persons_fact_does_not_replace_anothers():
    assert len(Replayed("Ola: I live in Ghent.", "Pim: I live in Lille.").live) == 2


def test_one_more_of_a_kind_is_added():
    assert len(Replayed("Ola: I speak Dutch.", "2024-05-01 Ola: I also speak Polish.").live) == 2


def test_endless_repeats_keep_a_bounded_number_of_sources():
    last = Replayed("Ola: " + "I own a kayak. " * 50).units[-1]
    assert (len(last.sources), last.sources[0].start, last.sources[-1].start) == (30, 0, 49 * 15)


@pytest.mark.parametrize(
    "said",
    [
        ("Ola: Marta Gruber lives in Leeds.", "Ola: Marta Novak lives in Hull."),
        ("Ola: Lucia Takeda lives in Penford.", "Ola: I meant to tell you this. Lucia Takeda is a midwife."),
    ],
)
def test_neither_a_namesake_nor_an_afterthought_replaces_a_fact(said):
    assert Replayed(*said).units[0].status == "live"


def test_the_trace_gives_the_change_models_score():
    replayed = Replayed("Ola: Our choir has 30 members.", "2024-09-01 Ola: The choir is up to 45 members now.")
    assert re.search(r"score is [01]\.\d\d", replayed.only("superseded").reason)


def test_one_message_ends_several_facts():
    replayed = Replayed(
        "Ola: I drive a Skoda.",
        "2024-04-01 Ola: I park my Skoda in a rented garage.",
        "2024-09-01 Ola: I sold the Skoda and have no car any more.",
    )
    first, second, new = replayed.units[:3]
    assert (first.status, second.status) == ("superseded", "superseded")
    assert first.ending.successor == second.ending.successor == new.id == replayed.only("removed").by


def test_a_promotion_leaves_the_employer_and_the_town():
    replayed = Replayed(
        "Ola: I'm a junior chemist at Pinemark in Ghent.", "2024-09-01 Ola: I got promoted to lab director."
    )
    assert replayed.live == ["Ola got promoted to lab director.", "Ola is at Pinemark.", "Ola is in Ghent."]
    assert {unit.sources[0].message for unit in replayed.units[2:]} == {"m1"}


def test_a_move_long_ago_does_not_end_the_present_home():
    assert "Ola lives in Ghent." in Replayed("Ola: I live in Ghent.", "Ola: I moved to Lille in 2009.").live


def test_a_merge_keeps_the_later_date():
    merged = Replayed("Ola: I collect stamps.", "2024-04-01 Ola: I collect stamps.").units[-1]
    assert merged.version.fact.said_on == date(2024, 4, 1)


def test_a_question_about_the_past_gets_the_old_value():
    asked = ["Which bank does Ola use now?", "Which bank did Ola use in April 2024?"]
    replayed = Replayed("Ola: I bank with Norvik.", "2024-09-01 Ola: I switched banks to Tessera.", ask=asked)
    assert [answer.text for answer in replayed.answers] == ["Tessera", "Norvik"]
