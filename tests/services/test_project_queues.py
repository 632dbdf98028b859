"""Queues that draw from a project, and the rate that their labels correct."""

import random

import pytest

from benchmarks import crowd
from memcore import Workspace
from memcore.analysis.review import cases, correction
from memcore.analysis.review.agreement import Share
from memcore.model.errors import InputError
from memcore.model.labels import MAX_DRAWN, Sampling
from memcore.model.projects import Scope
from memcore.services.projects.project import open_project
from memcore.services.review.project_reviews import ProjectReview
from memcore.services.review.rates import corrected_rate
from memcore.services.workspace import database_of, open_trace
from memcore.store import labels, queues
from tests.helpers import label, memlens, rows
from tests.projects import log, said, stored

NOTHING = frozenset()


def draw(workspace, project, name="Sample", scope=None, **sampling):
    """Returns the queue, and each of its items after its run."""
    review, wanted = ProjectReview(workspace, project, "Ana"), Sampling(**{"order": "random", "size": 50} | sampling)
    queue = review.create_queue(Scope(project=project, **scope or {}), wanted, name=name, author="Ana")
    return queue, review.deal(queue.id, wanted.size, NOTHING, NOTHING, settling=False).items


def give(workspace, dealt, verdict, **details):
    run, item = dealt
    label(open_trace(workspace, run), "Ana", item.address, verdict, **details)


@pytest.fixture
def shop(workspace, tmp_path):
    """The runs of three users with two memories each, by name."""
    events = [
        event
        for user in ("ada", "bo", "cy")
        for pet in ("cat", "dog")
        for event in (said(user, f"I am {user}, with a {pet}."), stored(user, user + pet, f"{user} has a {pet}"))
    ]
    return {run.conversation: run.id for run in workspace.import_files(log(tmp_path, events), project="shop")}


def test_a_draw_follows_its_seed_its_order_and_its_filter(workspace, tmp_path):
    crowd.write_log(4, file := tmp_path / "crowd.jsonl")
    workspace.import_files(file, project="crowd")
    crowd.pretend_to_audit(database_of(workspace))
    one, again, other = (draw(workspace, "crowd", size=20, seed=seed)[1] for seed in (1, 1, 2))
    assert one == again != other and len(one) == 20 and len({run for run, _ in one}) == 4

    risks = {
        (run.id, f.version): f.risk for run in workspace.runs() for f in workspace.findings(run.id) if not f.is_note
    }
    riskiest = [risks[run, item.ref] for run, item in draw(workspace, "crowd", order="risk", size=5)[1]]
    assert riskiest == sorted(risks.values(), reverse=True)[:5]
    [(run, item)] = draw(workspace, "crowd", order="uncertainty", size=1)[1]
    assert risks.get((run, item.ref), 0.5) == 0.5  # one that is unchecked, or on the threshold

    queue, dealt = draw(workspace, "crowd", scope={"user": "user-1", "tag": "release", "value": "1.0"})
    assert queue.population == len(dealt) == 13
    with pytest.raises(InputError, match="at most 1,000"):
        draw(workspace, "crowd", size=MAX_DRAWN + 1)
    with pytest.raises(InputError, match="No memory matches"):
        draw(workspace, "crowd", scope={"user": "nobody"})


def test_the_keys_of_some_runs_are_those_of_the_view(faulty_trace, demo_trace):
    items = labels.items(database := faulty_trace.database, run := faulty_trace.run.id)
    assert labels.items_in(database, [run], [item.key for item in items]) == [(run, item) for item in items]


def test_the_rate_uses_the_fair_start_and_outlasts_growth_and_repairs(workspace, shop, tmp_path):
    project = open_project(workspace, "shop")
    queue, dealt = draw(workspace, "shop")
    assert corrected_rate(project) is None
    give(workspace, dealt[0], "other", fault="leaked")
    give(workspace, dealt[1], "other", fault="junk")
    give(workspace, dealt[2], "correct")
    give(workspace, dealt[5], "hallucination")
    draw(workspace, "shop", order="risk")
    rate = corrected_rate(project)
    assert (rate.queue, rate.labelled, rate.is_outdated) == (queue, 3, False)
    assert rate.interval[0] < rate.share == pytest.approx(1 / 3)
    assert corrected_rate(project.within(user="ada")) is None

    user, *_, pet = dealt[0][1].text.split()
    later = [{"type": "delete", "user": user, "id": user + pet}, stored("ada", "new", "ada has a newt")]
    workspace.import_files(log(tmp_path, later), project="shop")
    rate = corrected_rate(project)
    assert (rate.share, rate.is_outdated) == (pytest.approx(1 / 3), True)
    assert (
        ProjectReview(workspace, "shop", "Ana").deal(queue.id, 9, NOTHING, NOTHING, settling=False).items == dealt[3:5]
    )


def test_a_memory_that_users_share_counts_once(workspace, tmp_path):
    workspace.import_files(log(tmp_path, [stored(user, user, "Likes tea") for user in ("ada", "bo")]), project="p")
    _, [dealt] = draw(workspace, "p")
    for run in workspace.runs():
        give(workspace, (run.id, dealt[1]), "hallucination")
    assert {each.user for each in cases.of_project(database_of(workspace), Scope(project="p"))} == {"ada", "bo"}
    assert (
        corrected_rate(open_project(workspace, "p")).labelled == len(ProjectReview(workspace, "p").labelled(None)) == 1
    )


def test_erasing_a_user_leaves_the_rest_of_a_queue(workspace, shop):
    queue, _ = draw(workspace, "shop")
    draw(workspace, "shop", name="Only bo", scope={"user": "bo"})
    workspace.delete_run(shop["bo"])
    assert list(ProjectReview(workspace, "shop").queues()) == [queue.id]
    assert len(queues.reviewers(database_of(workspace), queue)) == 4


def test_exports_pool_over_a_queue_or_a_project(workspace, shop, demo_trace, tmp_path):
    label(demo_trace, "Ana", "unit:u1.1", "correct")
    give(workspace, draw(workspace, "shop", name="Ada's", scope={"user": "ada"})[1][0], "correct")
    give(workspace, draw(workspace, "shop", name="Bo's", scope={"user": "bo"})[1][0], "hallucination")

    def export(*arguments):
        return memlens("export", *arguments, "--db", workspace.path)

    assert [row["conversation"] for row in rows(export("labels", "--project", "shop"))] == ["ada", "bo"]
    assert [row["conversation"] for row in rows(export("labels", "--queue", "Bo's"))] == ["bo"]
    assert [row["id"] for row in rows(export("gold", "--project", "shop", "--queue", "Ada's"))] == ["ada"]
    assert len(rows(export("gold", "--project", "shop"))) == 2
    assert "There is no queue" in export("labels", "--queue", "Bo's", "--project", "default").stderr
    twin, _ = draw(workspace, "shop", name="Bo's")
    assert twin.id in export("labels", "--queue", "Bo's").stderr
    assert export("run", tmp_path / "demo.zip", "--project", "default").returncode == 0

    file = tmp_path / "bo.zip"
    assert export("run", file, "--run", shop["bo"]).returncode == 0
    (other := Workspace(tmp_path / "other.duckdb")).import_files(file)
    assert [each.verdict for each in other.labels()] == ["hallucination"]


def test_one_users_many_faults_widen_an_interval():
    spread, together = (
        Share.among_users([(str(user(n)), n < 10) for n in range(100)]) for user in (str, lambda n: n // 10)
    )
    assert spread == together and together.interval[1] > spread.interval[1] + 0.15


@pytest.mark.parametrize("size", [15, 150])
@pytest.mark.parametrize("truth", [(0.7, 0.04, 0.2), (1, 0.005, 0), (0.3, 0.3, 0.9)])
def test_the_corrected_interval_covers_the_true_share(size, truth):
    sizes, chance = {"flagged": 800, "passed": 9_000, "unchecked": 200}, random.Random(0)
    shares = dict(zip(sizes, truth, strict=True))
    true_share = sum(sizes[stratum] * shares[stratum] for stratum in sizes) / sum(sizes.values())
    covered = 0
    for _ in range(400):
        outcomes = {}
        for stratum in chance.choices(list(sizes), list(sizes.values()), k=size):
            outcomes.setdefault(stratum, []).append((str(chance.randrange(200)), chance.random() < shares[stratum]))
        _, (low, high) = correction.estimate(sizes, outcomes)
        covered += low <= true_share <= high
        assert 0 < high - low < 0.75
    assert covered / 400 >= 0.93
