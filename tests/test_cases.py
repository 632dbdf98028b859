"""Tiny conversations, each standing for a kind of fault that memory systems have. They are model-labelled.

cases.jsonl has one wording of each kind, and rewordings.jsonl has more. In a case, `live`, `once` and `never`
are patterns that some, exactly one, or no live unit matches; `untrue` may match only after a negation; `ask` maps
a question to a pattern for its answer, or to null; and `flag` and `pass` are memories for the checker.
"""

import json
import re
from pathlib import Path

import pytest

from memcore.analysis.audit.plain import check_memories
from memcore.model.text import count_tokens
from tests.helpers import read_content


def cases_in(*names):
    return [json.loads(line) for name in names for line in Path(__file__).with_name(name).read_bytes().splitlines()]


def transcript_of(case):
    messages = [
        {"at": at, "session": (at or "1")[:10], "speaker": who, "text": text} for at, who, text in case["turns"]
    ]
    return read_content(json.dumps({"messages": messages, "questions": list(case.get("ask", {}))}), "case")[0]


CASES = cases_in("cases.jsonl", "rewordings.jsonl")
FLAGS = [case for case in CASES if "flag" in case or "pass" in case]
MISSED = {
    "reworded-own-name-kept-1": "a name in an apposition is not taken for the user's own",
    "reworded-own-name-kept-2": "the tagger takes it for a request and pasted text",
    "reworded-demo-persona-1": "the role-play was set up in an earlier message",
    "reworded-acronym-is-one-thing-1": "a repeat must be close to the stored wording",
    "reworded-meant-x-not-y-2": "the correction is spread over two fragments",
}
NEGATED = re.compile(r"\b(no longer|not|never|used to|until|stopped)\b", re.IGNORECASE)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case, workspace, request):
    if case["id"] in MISSED:
        request.applymarker(pytest.mark.xfail(reason=MISSED[case["id"]]))
    run = workspace.replay(transcript_of(case))
    live = [unit.text for unit in workspace.units(run.id) if unit.status == "live"]

    def matches(pattern):
        return [found for text in live if (found := re.search(pattern, text, re.IGNORECASE))]

    assert all(matches(pattern) for pattern in case.get("live", [])), live
    assert all(len(matches(pattern)) == 1 for pattern in case.get("once", [])), live
    assert not any(matches(pattern) for pattern in case.get("never", [])), live
    assert all(NEGATED.search(m.string[: m.end()]) for pattern in case.get("untrue", []) for m in matches(pattern)), (
        live
    )

    for answer in workspace.answers(run.id).values():
        wanted = case["ask"][answer.question]
        assert answer.abstained == (wanted is None), (answer.question, answer.text, answer.reason)
        assert not wanted or (re.search(wanted, answer.text, re.IGNORECASE) and count_tokens(answer.text) <= 12), (
            answer.text
        )


@pytest.mark.parametrize("case", FLAGS, ids=lambda case: case["id"])
def test_flags(case):
    expected = dict.fromkeys(case.get("flag", []), "flagged") | dict.fromkeys(case.get("pass", []), "supported")
    results = check_memories(transcript_of(case).conversation.messages, list(expected))
    assert {memory: result.verdict for memory, result in zip(expected, results, strict=True)} == expected
