from memcore import demo
from memcore.workspace import database_of


def decisions(steps):
    """Without the scores, whose last digits depend on the processor."""
    return [([e.type for e in step.events], step.versions, step.answer and step.answer.text) for step in steps]


def test_the_recorded_trace_is_what_the_pipeline_makes():
    assert decisions(demo.recorded_steps()) == decisions(demo.fresh_steps()), "run: python -m memcore.demo"


def test_it_shows_each_kind_of_step():
    events = [event for step in demo.recorded_steps() for event in step.events]
    assert {event.repeat for event in events if event.type == "merged"} == {True, False}
    assert {event.correction for event in events if event.type == "superseded"} == {True, False}
    assert {event.abstained for event in events if event.type == "answered"} == {True, False}
    assert any(step.answer.follow_ups for step in demo.recorded_steps() if step.answer)


def test_a_deleted_demo_stays_deleted(workspace):
    demo.install_on_first_start(database_of(workspace))
    [run] = workspace.runs()
    workspace.delete_run(run.id)
    demo.install_on_first_start(database_of(workspace))
    assert workspace.runs() == []
