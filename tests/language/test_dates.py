from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.language import dates

FRIDAY = date(2024, 3, 15)


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("left yesterday", "left on 14 March 2024"),
        ("left the day before yesterday", "left on 13 March 2024"),
        ("left three days ago", "left on 12 March 2024"),
        ("left last month", "left in February 2024"),
        ("left 2 years ago", "left in 2022"),
        ("left last week", "left the week before 15 March 2024"),
        ("left a few weeks ago", "left a few weeks before 15 March 2024"),
        ("left on Tuesday", "left on the Tuesday before 15 March 2024"),
        ("will leave on Tuesday", "will leave on the Tuesday after 15 March 2024"),
        ("has a meeting on Monday", "has a meeting on the Monday after 15 March 2024"),
        ("met Will in January", "met Will in January 2024"),
        ("birthday is on 3 June", "birthday is on 3 June"),
        ("ran thıs week", "ran thıs week"),
        ("left in June", "left in June 2023"),
        ("will leave in June", "will leave in June 2024"),
        ("has been ill since yesterday", "has been ill since 14 March 2024"),
        ("loved the last week of school", "loved the last week of school"),
        ("left on 31 February 2024", "left on 31 February 2024"),
    ],
)
def test_a_date_is_no_more_exact_than_it_was_said(said, stored):
    assert dates.resolve(said, FRIDAY)[0] == stored


def test_with_no_timestamp_no_date_is_invented():
    assert dates.resolve("left yesterday", None) == ("left yesterday", [], None)
    assert dates.resolve("left on 2021-07-04", None)[2].label == "4 July 2021"


@given(
    st.dates(date(1000, 1, 1), date(9000, 1, 1)),
    st.sampled_from(["yesterday", "last month", "last year", "two days ago", "last Friday", "last week"]),
)
def test_the_past_is_before_the_day_of_speaking(today, phrase):
    period = dates.resolve(f"left {phrase}", today)[2]
    assert period.start <= period.end < today
