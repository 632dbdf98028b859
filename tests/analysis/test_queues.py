"""Queues, blindness and agreement."""

from collections import Counter

import pytest

from memcore.analysis.review import agreement, cases, queueing
from memcore.analysis.review.checker import Checker
from memcore.fronts.dashboard.annotate.selection import Filter
from memcore.fronts.html import desk
from memcore.model.labels import Sampling
from memcore.store import labels, queues
from tests.helpers import label


def chosen(trace, **wanted):
    return Filter(**wanted).apply(trace)


def make_queue(trace, **sampling):
    queue = queueing.create(trace, chosen(trace, items="unit"), Sampling(**sampling), name="All", author="Ana")
    keys = queues.reviewers(trace.database, queue)
    items = {item.key: item for _, item in labels.items_in(trace.database, [trace.run.id], keys)}
    return queue, [items[key] for key in keys]


def test_filters(faulty_trace):
    assert {item.kind for item in chosen(faulty_trace)} == {"unit", "update", "answer"}
    assert [item.text for item in chosen(faulty_trace, items="unit", search="PIANO")] == ["Noor also plays the piano."]
    [item] = chosen(faulty_trace, source="check", kind="assistant_only")
    assert "marathon" in item.text
    assert all("Dalia" in item.text for item in chosen(faulty_trace, person="Dalia", status="live"))


def test_orders(faulty_trace):
    checker = Checker.of(faulty_trace, chosen(faulty_trace))
    risks = [checker.risk(item) for item in make_queue(faulty_trace, order="risk")[1]]
    assert risks == sorted(risks, reverse=True) and risks[0] > 0.5 and any(0 < risk < 0.5 for risk in risks)
    doubts = [abs(checker.risk(item) - 0.5) for item in make_queue(faulty_trace, order="uncertainty")[1]]
    assert doubts == sorted(doubts)
    one, again, other = (make_queue(faulty_trace, order="random", size=5, seed=seed)[1] for seed in (1, 1, 2))
    assert len(one) == 5 and one == again != other


def test_reviewers_who_work_at_once_get_different_items_until_each_has_enough(demo_trace):
    queue, items = make_queue(demo_trace, reviewers=2)
    label(demo_trace, "Ana", items[0].address, "correct")
    dealer, given = queueing.Dealer(), queues.reviewers(demo_trace.database, queue)
    hands = {name: dealer.deal(name, queue, given, 3, holding=()) for name in ("Ana", "Bo", "Cy")}
    keys = [item.key for item in items]
    assert hands == {"Ana": keys[1:4], "Bo": keys[:3], "Cy": keys[3:6]}
    assert queueing.Progress.of(queue, given) == queueing.Progress(len(items), 0, Counter(Ana=1))


def test_blind_mode_hides_verdicts_until_one_has_given_ones_own(faulty_trace):
    _, [item, *_] = make_queue(faulty_trace, reviewers=2, blind=True)
    label(faulty_trace, "Ana", item.address, "hallucination", note="Never said")

    def seen(name):
        return str(desk.sheets(faulty_trace, [item], name)) + str(
            desk.chips(faulty_trace.run.id, cases.seen_by(faulty_trace, name))
        )

    assert not any(word in seen("Bo") for word in ("Ana", "Never said", "audit"))
    label(faulty_trace, "Bo", item.address, "correct")
    assert all(word in seen("Bo") for word in ("Ana", "Never said", "audit"))


def test_a_sheet_can_be_made_of_every_item(faulty_trace):
    items = labels.items(faulty_trace.database, faulty_trace.run.id)
    sheets = desk.sheets(faulty_trace, items, "Ana")
    assert {sheet["kind"] for sheet in sheets} == {"unit", "update", "answer", "message", "gold"}
    assert all(
        any(message["cited"] for message in sheet["messages"])
        for sheet in sheets
        if sheet["kind"] != "answer" and sheet["text"]
    )


def test_agreement_and_estimates(faulty_trace):
    queue, items = make_queue(faulty_trace, order="random", size=10, reviewers=2)
    for item, ana, bo in zip(items, "ccccchhhhu", "cccchhhhcc", strict=True):
        for name, letter in (("Ana", ana), ("Bo", bo)):
            label(faulty_trace, name, item.address, {"c": "correct", "h": "hallucination", "u": "unsure"}[letter])
    label(faulty_trace, "Cy", items[4].address, "hallucination", decision=True)
    found = cases.of_run(faulty_trace)

    [pair] = agreement.pairs(found)
    assert (pair.same, pair.counts.total(), pair.counts["correct", "hallucination"]) == (7, 9, 1)
    assert pair.kappa == pytest.approx((7 / 9 - 41 / 81) / (1 - 41 / 81))
    assert agreement.alpha(found) == pytest.approx(1 - 17 * 2 / (10 * 8))
    assert [case.item for case in found if case.is_open] == [items[8]]

    checker = Checker.of(faulty_trace, items)
    keys, by_key = [item.key for item in items], cases.by_key(found)
    [estimate] = agreement.estimates(queue, agreement.sample(queue, keys, by_key), checker)
    assert estimate.hallucinated == agreement.Share(4, 9)
    assert estimate.hallucinated.interval == pytest.approx((0.189, 0.733), abs=0.001)
    caught = sum(bool(checker.findings(item)) for item in items[4:8])
    assert estimate.recall == agreement.Share(caught, 4)
    assert agreement.sample(make_queue(faulty_trace, order="risk")[0], keys, by_key) == []


def test_only_the_finished_start_of_a_random_queue_is_a_sample(faulty_trace):
    queue, items = make_queue(faulty_trace, order="random", reviewers=2)
    for name, position in (("Ana", 0), ("Bo", 0), ("Ana", 1), ("Ana", 2), ("Bo", 2)):
        label(faulty_trace, name, items[position].address, "hallucination")
    found = cases.by_key(cases.of_run(faulty_trace))
    assert [bool(found[item.key].settled) for item in items[:3]] == [True, False, True]
    assert [case.item for case in agreement.sample(queue, [item.key for item in items], found)] == items[:1]
