"""What a reviewer meets: their name, their own labels, skipped items, new queues and the later dialogue."""

import json

import pytest

from memcore.analysis.review import cases, exchange, queueing
from memcore.fronts.html import desk
from memcore.model.labels import Sampling
from memcore.services.review.reviews import Review
from memcore.services.workspace import open_trace
from memcore.store import labels, queues
from memcore.store.rows import select
from tests.helpers import label, talk, write_lines


def queue_of(trace, **sampling):
    items = {item.key: item for item in Review(trace).items(["unit"])}
    queue = queueing.create(trace, list(items.values()), Sampling(**sampling), name="All", author="Ana")
    return queue, [items[key] for key in queues.reviewers(trace.database, queue)]


@pytest.mark.parametrize("names", [("Ana", " ana ", "ANA"), ("Zoë Strauß", "ZOE\u0308  STRAUSS", "zoë strauss")])
def test_a_name_is_one_reviewer_however_it_is_typed(workspace, demo_trace, tmp_path, names):
    first, second, third = names
    queue, [item, *_] = queue_of(demo_trace, reviewers=2, blind=True)
    label(demo_trace, first, item.address, "correct")
    label(demo_trace, second, item.address, "partial")
    [case] = Review(demo_trace, third).cases()
    assert (case.votes, case.is_finished, case.hidden) == ({first: "partial"}, False, False)
    assert [each.author for each in workspace.labels()] == [first, second]
    assert len(select(demo_trace.database, "FROM current_labels")) == 1
    batch = Review(demo_trace, third).deal(queue.id, 1, frozenset(), frozenset(), settling=False)
    assert batch.given == 1 and batch.items[0][1] != item

    replaced, current = map(json.loads, exchange.to_jsonl(workspace.labels()).splitlines())
    assert (replaced["current"], current["current"]) == (False, True)
    edit = current | {"id": "", "created_at": "", "author": third}
    workspace.import_files(write_lines(tmp_path / "same.jsonl", edit))
    assert len(workspace.labels()) == 2
    workspace.import_files(write_lines(tmp_path / "withdrawn.jsonl", edit | {"verdict": "withdrawn"}))
    assert Review(demo_trace, first).own_labels(None) == []


def test_a_skipped_item_is_named_and_bounds_the_rate(demo_trace):
    queue, items = queue_of(demo_trace, order="random")
    for item, verdict in zip(items[1:5], ("hallucination", "correct", "correct", "correct"), strict=True):
        label(demo_trace, "Ana", item.address, verdict)
    sample = Review(demo_trace, "ana").sample(queue)
    assert sample.estimates == [] and [each.shares for each in sample.bounds] == [(1 / 5, 2 / 5)]
    assert [(gap.position, gap.item, gap.is_yours) for gap in sample.first_gaps] == [(1, items[0], True)]

    label(demo_trace, "Ana", items[0].address, "unsure")
    sample = Review(demo_trace, "Ana").sample(queue)
    assert (sample.estimates[0].hallucinated.value, sample.bounds) == (1 / 4, [])


def test_the_warning_counts_what_a_queue_then_unsettles(demo_trace):
    items = Review(demo_trace).items(["unit"])
    for name, position in (("Ana", 0), ("Ana", 1), ("Ana", 2), ("Bo", 2)):
        label(demo_trace, name, items[position].address, "correct")
    label(demo_trace, "Ana", items[3].address, "correct", decision=True)
    sampling = Sampling(reviewers=2)
    assert Review(demo_trace).count_unsettled_by(queueing.draw_from_run(demo_trace, items, sampling), sampling) == 2
    queue_of(demo_trace, reviewers=2)
    assert [bool(case.settled) for case in cases.of_items(demo_trace, items[:4])] == [False, False, True, True]


def test_a_blind_desk_shows_the_later_words_alike_for_every_memory(workspace):
    others = [f"Ola: I bought a {thing}." for thing in ("kettle", "violin", "ladder", "canoe", "rug", "tent")]
    turns = ["Ola: I live in Hull.", "Ola: I keep bees.", *others, move := "Ola: I moved to Oslo.", *others[:1]]
    trace = open_trace(workspace, workspace.replay(talk(*turns)).id)
    queue_of(trace, blind=True)
    home, bees = desk.sheets(trace, labels.items(trace.database, trace.run.id, ["unit"])[:2], "Ana")
    assert move in [f"Ola: {message['text']}" for message in home["later"]]
    assert len(home["later"]) == len(bees["later"]) == 4 and home["verdicts"] == bees["verdicts"]


def test_the_words_that_the_checker_cites_are_among_the_later_ones(faulty_trace):
    stale = next(each for each in faulty_trace.findings() if (each.kind, each.source) == ("stale", "check"))
    [sheet] = desk.sheets(faulty_trace, [Review(faulty_trace).item_at(f"unit:{stale.version}")], "Ana")
    assert stale.evidence[-1].message in [message["id"] for message in sheet["later"]]
    assert not any(message["cited"] or message["sources"] for message in sheet["later"])
