"""Running a project's dialogue through several systems, and comparing them."""

import json

import pytest

from memcore import Workspace
from memcore.analysis.compare import side_by_side
from memcore.services.projects import experiments
from memcore.services.projects.project import names, open_project
from memcore.services.workspace import open_trace
from tests.endpoint import endpoint, refuses, says
from tests.helpers import ROOT, label, memlens, rows, write_lines
from tests.projects import log, said, stored

NOTEBOOK = f"{ROOT / 'tests' / 'notebook.py'}:Editable"
PLAIN = f"plain={NOTEBOOK}"
SHOP = [
    said("ada", "I keep bees on my roof.") | {"metadata": {"release": "2"}},
    stored("ada", "a1", "Keeps bees on the roof"),
    said("bo", "I work as a nurse in Leeds."),
    stored("bo", "b1", "Works as a nurse in Leeds"),
]


@pytest.fixture
def workspace():
    """The one that a command opens if it is given no --db."""
    return Workspace()


@pytest.fixture
def arm(tmp_path):
    return lambda name, **config: f"{NOTEBOOK},{write_lines(tmp_path / f'{name}.json', config)}"


def run(*arguments, **environment):
    """The arguments before the first option are the arms."""
    first = next((n for n, each in enumerate(arguments) if str(each).startswith("--")), len(arguments))
    arms = (word for each in arguments[:first] for word in ("--system", each))
    return memlens("experiment", "--project", "shop", *arms, *arguments[first:], **environment)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def script(workspace, project, user):
    [found] = open_project(workspace, project).within(user=user).runs()
    return list(open_trace(workspace, found.id).script().values())


def test_an_arm_that_invents_is_worse_and_one_that_fails_does_not_win(workspace, tmp_path, arm):
    workspace.import_files(log(tmp_path, SHOP), project="shop")
    with endpoint() as model:
        invention = says({"facts": ["The user owns a red sailing boat in Portugal."]})
        model.fault = lambda task, data, body: invention if body["model"] == "liar" else refuses(400, "No such model.")
        liar, broken = arm("liar", model="liar"), arm("broken", model="broken")
        done = run(PLAIN, liar, "--prices", 1, 2, "--fail-if", "regressions>0", OPENAI_BASE_URL=model.url)
        plain, lying = lines(done)
        assert done.returncode == 3
        assert "Failed: liar: regressions is" in done.stderr
        assert (plain["flagged_share"], plain["tokens"], plain["against_first"]) == (0, 0, None)
        assert (lying["project"], lying["flagged"], lying["tokens"], lying["cost"]) == ("shop/liar", 2, 220, 0.00024)
        assert lying["against_first"]["verdict"] == "worse"

        done = run(liar, broken, OPENAI_BASE_URL=model.url)
        _, failing = lines(done)
        assert done.returncode == 4
        assert (failing["failed_steps"], failing["flagged_share"]) == (2, None)
        assert failing["against_first"]["verdict"] == "unclear"
        done = run(liar.replace(NOTEBOOK, f"twin={NOTEBOOK}"), broken, OPENAI_BASE_URL=model.url)
        twin, _ = lines(done)
        assert (twin["tokens"], twin["cached_calls"], len(model.requests)) == (220, 2, 4)
        assert "cannot be compared" in done.stderr

    found = experiments.latest(open_project(workspace, "shop"), with_baseline=True)
    [row] = side_by_side.rows([open_trace(workspace, each.runs["ada"].id) for each in found.arms], has_baseline=True)
    own, lied, failed = row.cells
    assert [change.text for change in own.changes] == ["Keeps bees on the roof"]
    assert (lied.has_a_fault, [call.model for call in lied.calls]) == (True, ["liar"])
    assert "No such model" in failed.failures[0]


def test_keeping_next_to_nothing_is_not_better(workspace, tmp_path, arm):
    more = [said("ada", "I play the cello."), said("ada", "I live in Hull.")]
    workspace.import_files(log(tmp_path, SHOP[:2] + more), project="shop")

    def reply(task, data, body):
        text, is_lazy = body["messages"][-1]["content"], body["model"] == "lazy"
        return says({"facts": [text] * ("bees" in text) if is_lazy else [text, "The user owns a red sailing boat."]})

    with endpoint() as model:
        model.fault = reply
        _, lazy = rows(run(arm("eager", model="eager"), arm("lazy", model="lazy"), OPENAI_BASE_URL=model.url))
    assert (lazy["flagged"], lazy["against_first"]["users_better"]) == (0, 1)
    assert lazy["against_first"]["verdict"] == "unclear"
    assert "under half" in lazy["against_first"]["reason"]

    workspace.import_files(log(tmp_path, [*SHOP[2:], said("ada", "I ski.")]), project="shop")
    project = open_project(workspace, "shop")
    assert experiments.latest(project, with_baseline=True).has_outgrown_arms
    experiments.open_arms(project, [experiments.parse(arm(name, model=name)) for name in ("eager", "lazy")])
    assert "has not been finished" in experiments.latest(project).pairings[1].reason


def test_arms_follow_their_source_and_never_mix_with_anything_else(workspace, tmp_path, arm):
    search = {"type": "search", "user": "ada", "query": "What does Ada keep?", "results": []}
    late = [search, stored("ada", "a2", "Has a roof"), search | {"query": "Where?"}, stored("cy", "c1", "Likes tea")]
    workspace.import_files(log(tmp_path, SHOP + late), project="shop")
    workspace.import_files(log(tmp_path, [stored("di", "d1", "Skis")]), project="shop/plain")
    done = run(PLAIN, arm("loud", suffix="!"), "--no-audit")
    assert [line["project"] for line in rows(done)] == ["shop/plain-2", "shop/loud"]
    assert "1 user with no dialogue: cy" in done.stderr
    message, *questions = script(workspace, "shop/loud", "ada")
    assert message.tags == (("release", "2"),)
    assert [(each.text, each.after) for each in questions] == [(search["query"], message.id), ("Where?", message.id)]

    before = {each.id for each in workspace.runs()}
    workspace.import_files(log(tmp_path, [said("bo", "I have a dog.")]), project="shop")
    assert [line["memories"] for line in rows(run(PLAIN, arm("loud", suffix="!"), "--no-audit"))] == [3, 3]
    assert {each.id for each in workspace.runs()} == before

    sampled = rows(run(PLAIN, arm("loud", suffix="!!"), "--users", 1, "--baseline", "--no-audit"))
    assert [(each["project"], each["users"]) for each in sampled] == [
        ("shop", 1),
        ("shop/plain-2", 1),
        ("shop/loud-2", 1),
    ]

    workspace.delete_user("shop", "bo")
    assert "bo" not in {each.conversation for each in workspace.runs()}
    assert b"nurse" not in workspace.path.read_bytes()
    assert names(workspace)["shop/plain"] == 1


def test_labels_on_imported_memories_become_gold_in_the_session_that_said_them(workspace, tmp_path, arm):
    talk = [
        said("ada", "I keep bees on my roof.") | {"session": "1"},
        said("ada", "I live in Hull.") | {"session": "2"},
    ]
    [source] = workspace.import_files(
        log(tmp_path, [*talk, stored("ada", "a1", "Keeps bees on the roof")]), project="shop"
    )
    arms = (PLAIN, f"ours=memlens,{write_lines(tmp_path / 'shut.json', {'gate': 1})}")
    assert [line["scores"] for line in rows(run(*arms))] == [{}, {}]
    label(open_trace(workspace, source.id), "Ines", "unit:u1.1", "correct")
    done = run(*arms, "--fail-if", "recall<0.5")
    assert [line["scores"]["recall"] for line in lines(done)] == [1, 0]
    assert (done.returncode, done.stderr.count("Failed: "), done.stderr.count("Failed: ours")) == (3, 1, 1)


def test_bad_arms_are_refused_and_nothing_is_stored(workspace, tmp_path):
    workspace.import_files(log(tmp_path, SHOP), project="shop")
    for arms, complaint in {
        (PLAIN,): "twice or more",
        (PLAIN, "plain=memlens"): 'Two arms have the label "plain"',
        (PLAIN, f"memlens,{write_lines(tmp_path / 'a.json', {'gait': 1})}"): "a.json: gait: Extra inputs",
        ("memlens", f"{NOTEBOOK}Missing"): "EditableMissing",
    }.items():
        done = run(*arms)
        assert done.returncode in (1, 2)
        assert complaint in done.stderr
    assert list(names(workspace)) == ["shop"]
