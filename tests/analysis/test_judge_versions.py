"""An audit says which version of a judge made it, and two versions are never compared."""

from typing import get_args

import pytest

from memcore import MemLensError
from memcore.analysis.compare.comparison import compare
from memcore.model.findings import LOCAL_JUDGE_VERSION, Audit, Judgement
from memcore.model.kinds import KINDS, Kind
from memcore.services.workspace import database_of, open_trace
from memcore.store import audits
from tests.helpers import memlens, rows, talk


def judged(workspace, run, judge, version):
    """Stores an audit that wrongly flags the first memory."""
    flag = Judgement(source="check", judge=judge, measure="support", item="u1.1", step=1, verdict="flagged")
    audit = Audit(judge=judge, version=version, steps=1, judgements=(flag,), findings=())
    audits.save(database_of(workspace), run, audit)


@pytest.fixture
def old_and_new(workspace):
    old, new = (workspace.replay(talk("Ola: I keep bees.", id=name)).id for name in ("old", "new"))
    judged(workspace, old, "local", "1")
    return old, workspace.audit(new).id


def test_an_old_audit_stays_until_it_is_made_again(workspace, old_and_new):
    done = memlens("audit", "--db", workspace.path)
    assert [row["judge_version"] for row in rows(done)] == ["1", LOCAL_JUDGE_VERSION]
    assert done.stderr.count("For the new one, run") == 1
    again = memlens("audit", "--again", "--db", workspace.path)
    assert {row["judge_version"] for row in rows(again)} == {LOCAL_JUDGE_VERSION} and "older" not in again.stderr


def test_compare_never_mixes_two_versions(workspace, old_and_new):
    assert compare(*(open_trace(workspace, run) for run in old_and_new), may_audit=False).judge is None

    afresh = workspace.compare(*old_and_new, judge="local")
    assert afresh["judge"] == "local" and {score["difference"] for score in afresh["scores"]} == {0}
    assert workspace.runs()[0].judge_version == "1"

    for run, version in zip(old_and_new, "12", strict=True):
        judged(workspace, run, "big", version)
    with pytest.raises(MemLensError, match='Two versions of "big"'):
        workspace.compare(*old_and_new, judge="big")


def test_every_kind_is_in_the_registry():
    assert KINDS.keys() == set(get_args(Kind))
