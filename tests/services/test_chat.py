"""What the live chat takes as told and as asked, and forks that would change nothing."""

import pytest

from memcore import Edit, MemLensError
from memcore.services.forking import unchanged
from memcore.services.spaces import chat
from memcore.services.workspace import open_trace


@pytest.mark.parametrize(
    ("text", "told", "asked"),
    [
        ("what am I allergic to", [], ["what am I allergic to"]),
        ("tell me where I live", [], ["tell me where I live"]),
        ("Where do I work? thanks", [], ["Where do I work?"]),
        ("I moved to Leeds, did I tell you?", ["I moved to Leeds"], []),
        ("I'm vegan. Do you know where I live?", ["I'm vegan."], ["Do you know where I live?"]),
        ("Can you remember that I hate olives?", ["Can you remember that I hate olives?"], []),
        ("When I was young I lived in Paris", ["When I was young I lived in Paris"], []),
    ],
)
def test_a_message_is_sorted_by_meaning(text, told, asked):
    assert chat.read(text) == chat.Reading(told, asked)


def test_a_message_that_tells_and_asks_is_stored_once_and_a_forgotten_fact_is_not_made_up(workspace):
    space = workspace.space()
    [allergy] = space.remember("I'm allergic to penicillin.", "Noor").changes
    space.remember("I live in Leeds.", "Noor")
    for _ in range(2):
        receipt = chat.send(space, "My dog is called Biscuit. What am I allergic to?", "Noor", "a")
        assert receipt.is_stored and [answer.text for _, answer in receipt.answers] == ["penicillin"]
    assert open_trace(workspace, space.run).run.steps == 4
    space.forget(allergy.unit)
    assert space.ask("What am I allergic to?").abstained


def test_a_fork_that_changes_nothing_is_refused(workspace):
    space = workspace.space()
    space.remember("I live in Leeds.", "Noor")
    trace = open_trace(workspace, space.run)
    settings = trace.run.settings
    for action, target, text in (
        ("edit_message", "m1", " I live in  Leeds."),
        ("correct_unit", "u1.1", "Noor lives in Leeds."),
        ("add_unit", "m1", "Noor lives in Leeds."),
    ):
        with pytest.raises(MemLensError, match="already"):
            unchanged.refuse(trace, Edit(action=action, target=target, text=text), None, settings)
        unchanged.refuse(trace, Edit(action=action, target=target, text="Hull."), None, settings)
    with pytest.raises(MemLensError, match="own settings"):
        unchanged.refuse(trace, None, None, settings)
    unchanged.refuse(trace, None, None, settings.model_copy(update={"gate": 0.5}))
