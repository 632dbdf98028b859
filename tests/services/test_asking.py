"""Explaining a miss from the dialogue, and kept questions through forks, exports and erasure."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from memcore import Edit, Workspace
from memcore.fronts.html import fates
from memcore.model.errors import InputError
from memcore.model.run import Settings
from memcore.services.asking import kept, misses
from memcore.services.workspace import database_of, open_trace
from memcore.store import bundles
from tests.helpers import talk

TURNS = (
    "Ines: I live in Porto.",
    "Ines: Which ferry should I take?",
    "assistant: The best ferry for you is the Gaivota.",
    "Ines: My kayak is yellow.",
    "Ines: I moved to Braga.",
    "Ines: I adopted a greyhound called Fig.",
)


@pytest.fixture
def trace(workspace):
    return open_trace(workspace, workspace.replay(talk(*TURNS)).id)


def explained(workspace, trace, question, expected="", step=None):
    """The explanation, and for each sentence its words, its fate and the parameters of its fix."""
    step, units = step or trace.run.steps, trace.units_by_id()
    answer = workspace.ask(trace.run.id, question, step=step)
    found = misses.explain(trace, step, answer, expected)
    cards = []
    for said in (*found.said, *found.later):
        fix = fates.fix(said, trace.run, step, units)
        title = fates.describe(said, trace.run, answer, step, units).title
        cards.append((said.words, title, fix and dict(parse_qsl(urlsplit(fix.address).query))))
    return found, cards


def test_each_sentence_is_followed_to_its_fate(workspace, trace):
    found, cards = explained(workspace, trace, "What colour is Ines's kayak?", "yellow")
    assert (found.grade.verdict, found.cause) == ("correct", None)
    assert cards == [("My kayak is yellow.", "Stored. Used in the answer", None)]

    found, cards = explained(workspace, trace, "Where does Ines live?", "Porto")
    assert (found.grade.verdict, found.cause) == ("hallucination", "wrongly_superseded")
    assert cards[0][:2] == ("I live in Porto.", "Stored, then replaced")
    assert cards[0][2]["action"] == "keep_apart"

    _, cards = explained(workspace, trace, "What is Ines's dog called?", step=4)
    assert cards == [("I adopted a greyhound called Fig.", "Said only later", None)]

    found, cards = explained(workspace, trace, "What is Ines's favourite film?")
    assert not cards and found.nearest


def test_the_fix_for_a_dropped_sentence_mends_the_kept_question(workspace, trace):
    question = "Which ferry is best for Ines?"
    found, [(said, fate, fix), *_] = explained(workspace, trace, question, "the Gaivota")
    assert (found.cause, said, fate) == ("gated_out", "The best ferry for you is the Gaivota.", "Dropped")

    fork = workspace.fork(trace.run.id, Edit(action=fix["action"], target=fix["target"], text=fix["text"]))
    kept.keep(trace, 6, question, "the Gaivota")  # after the fork was made
    kept.keep(trace, 2, question)  # before the words were said
    compared = workspace.compare(trace.run.id, fork.id)
    assert [(each["outcome"], each["steps"]) for each in compared["kept_questions"]] == [
        ("mended", (6, 6)),
        ("same", (2, 2)),
    ]
    assert compared["questions"] == 2
    assert workspace.compare(fork.id, trace.run.id)["kept_questions"][0]["outcome"] == "broken"


def test_a_kept_step_is_found_in_a_run_that_numbers_its_steps_otherwise(workspace, trace):
    other = workspace.replay(talk("Ines: Hello!", *TURNS[:5], id="longer"), Settings(budget=500))
    kept.keep(trace, 4, "Where does Ines live?", "Porto")
    [each] = workspace.compare(other.id, trace.run.id)["kept_questions"]
    assert (each["steps"], each["right"]) == ((5, 4), (True, True))


def test_what_another_system_never_stored(workspace, tmp_path):
    said = [{"role": "user", "content": "I live in Porto. I am allergic to penicillin."}]
    added = {"results": [{"id": "a", "memory": "Lives in Porto", "event": "ADD"}]}
    (log := tmp_path / "log.json").write_text(json.dumps([{"user_id": "ines", "messages": said, "result": added}]))
    [run] = workspace.import_files(log)
    _, [(words, fate, fix)] = explained(workspace, open_trace(workspace, run.id), "What am I allergic to?")
    assert (words, fate, fix["action"]) == ("I am allergic to penicillin.", "Never stored", "keep")


def test_kept_questions_are_shared_exported_and_erased(workspace, trace, tmp_path):
    fork = open_trace(workspace, workspace.fork(trace.run.id, step=6).id)
    kept.keep(fork, 6, "Who is Zanzibar?")
    question = kept.keep(trace, 6, " Who is Zanzibar? ", "a cat")
    assert kept.of_run(trace) == kept.of_run(fork) == [question]
    with pytest.raises(InputError, match="no step 7"):
        kept.keep(trace, 7, "Why?")

    colleague = Workspace(tmp_path / "colleague.duckdb")
    for _ in range(2):
        bundles.add(database_of(colleague), bundles.read(fork.bundle(), "run.memlens"))
    theirs = open_trace(colleague, fork.run.id)
    assert kept.of_run(theirs) == [question]
    kept.remove(theirs, question.id)
    assert kept.of_run(theirs) == []

    workspace.delete_run(trace.run.id)
    assert kept.of_run(fork) == [question]
    workspace.delete_run(fork.run.id)
    assert kept.of_run(fork) == []


def test_erasing_a_person_erases_questions_about_them(workspace):
    for user in ("ines", "bo"):
        run = workspace.replay(talk(TURNS[0], id=user), project="shop")
    kept.keep(bo := open_trace(workspace, run.id), 1, "Whom does Bo know?", "Ines")
    stays = kept.keep(bo, 1, "Where does Bo live?")
    workspace.delete_user("shop", "ines")
    assert kept.of_run(bo) == [stays]

    (space := workspace.space()).remember("I live in Porto.", speaker="Ines")
    kept.keep(live := open_trace(workspace, space.run), 1, "Where do I live?", "Porto")
    space.erase_person("Ines")
    assert kept.of_run(live) == []
