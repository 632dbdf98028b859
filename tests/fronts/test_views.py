import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore.fronts.dashboard.memory.charts import growth_figure
from memcore.fronts.dashboard.replay import playback
from memcore.fronts.html import errors, findings, units
from memcore.fronts.html.answers import funnel, why_not
from memcore.fronts.html.segments import highlight, word_diff
from memcore.services import provenance
from memcore.store import audits, catalogue


@given(st.text(max_size=30), st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30), st.just("added"))))
def test_highlighting_keeps_the_text(text, marks):
    assert "".join(segment.text for segment in highlight(text, marks)) == text


@given(st.text("ab 我.", max_size=20), st.text("ab 我.", max_size=20))
def test_a_diff_holds_both_texts(old, new):
    diff = word_diff(old, new)
    assert "".join(segment.text for segment in diff if segment.kind != "inserted") == old
    assert "".join(segment.text for segment in diff if segment.kind != "removed") == new


def named(trace, text):
    return next(unit for unit in trace.units() if unit.text == text)


def test_a_units_history_leads_back_to_the_words(demo_trace):
    everything = {unit.id: unit for unit in demo_trace.units()}
    chapters = units.history(demo_trace, named(demo_trace, "Noor works at Kestrel Maps."), everything)
    quoted = [s.text for chapter in chapters for quote in chapter.quotes for s in quote.segments if s.kind]
    assert quoted == ["I work at Kestrel Maps.", "I now work at Tidewater Labs."]


def test_search_and_filters(demo_trace):
    found = map(demo_trace.units_by_id().get, units.select(demo_trace.briefs(person="Noor"), "KESTREL noor"))
    assert [unit.text for unit in found] == ["Noor works at Kestrel Maps."]


@pytest.mark.parametrize(
    ("question", "text", "stage"),
    [
        ("q1", "Noor works at Kestrel Maps.", "Used in the answer"),
        ("q1", "Noor now works at Tidewater Labs.", "Not yet in memory"),
        ("q2", "Noor works at Kestrel Maps.", "No longer live"),
        ("q2", "Noor also plays the piano.", "Read, but not used"),
    ],
)
def test_why_not_this_unit(demo_trace, question, text, stage):
    step = next(step for step, asked in demo_trace.questions().items() if asked.id == question)
    assert why_not(named(demo_trace, text), demo_trace.answers()[question], step, 550).stage == stage


def test_the_funnel_only_narrows(demo_trace):
    for counts in map(funnel, demo_trace.answers().values()):
        assert counts.fused >= counts.reranked >= counts.in_context >= counts.cited


def test_growth_ends_at_the_runs_tally(demo_trace):
    said, kept = growth_figure(demo_trace, 5).data
    tally = catalogue.tally_runs(demo_trace.database, [demo_trace.run.id])[demo_trace.run.id]
    assert (said.y[-1], kept.y[-1]) == (tally.dialogue_tokens, tally.memory_tokens)


def test_the_player_gets_a_window_of_steps_and_the_whole_timeline(demo_trace, monkeypatch):
    monkeypatch.setattr(playback, "WINDOW_RADIUS", 2)
    window = playback.window(demo_trace, 14)
    assert (window["first"], len(window["steps"])) == (12, 5)
    assert "<del>Pickel</del>" in window["steps"][2]["panel"]
    assert len(window["marks"]["asked"]) == len(demo_trace.answers())


def test_a_bad_unit_leads_to_the_answers_that_it_reached(faulty_trace):
    misdated = named(faulty_trace, "Noor adopted a greyhound on 9 February 2025.")
    assert [
        answer.text for _, answer in provenance.reach(faulty_trace, faulty_trace.units_by_id(), misdated.id).answers
    ] == ["9 February 2025"]


def test_a_unit_is_flagged_from_the_step_at_which_it_went_wrong(faulty_trace):
    run, found = faulty_trace.snapshot(), audits.findings(faulty_trace.database, faulty_trace.run.id)
    [stale] = findings.select(found, run, kind="stale", search="kestrel")
    assert stale.version not in findings.by_version(found, run.units, stale.step - 1)
    assert findings.by_version(found, run.units, stale.step)[stale.version] == [stale]


def test_the_flow_shows_which_faults_reached_an_answer(faulty_trace):
    found = [f for f in audits.findings(faulty_trace.database, faulty_trace.run.id) if f.source == "check"]
    [sankey] = errors.flow_figure(found, faulty_trace, "check").data
    assert any(label.startswith("Used by an answer") for label in sankey.node.label)


def test_the_flow_takes_each_wrong_answer_through_the_three_stages(faulty_trace):
    wrong = [
        f for f in audits.findings(faulty_trace.database, faulty_trace.run.id) if f.source == "gold" and f.question
    ]
    [sankey] = errors.flow_figure(wrong, faulty_trace, "gold").data
    assert sum(sankey.link.value) == 2 * len(wrong)
    assert "Gated out (1)" in sankey.node.label
