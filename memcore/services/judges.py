"""The judges that a workspace can be audited with, and tuning a new one on its settled labels.

What needs the models is imported late, so that listing the judges is quick.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from memcore.model.errors import InputError
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.judges import TunedJudge
from memcore.services.workspace import Workspace, database_of
from memcore.store import judges

if TYPE_CHECKING:
    from memcore.inference.weights import Weights


class Judges:
    def __init__(self, workspace: Workspace) -> None:
        self._database = database_of(workspace)

    def tuned(self) -> list[TunedJudge]:
        return judges.every(self._database)

    def adopt(self, name: str) -> TunedJudge:
        return judges.adopt(self._database, name)

    def weights(self, name: str) -> "Weights":
        from memcore.inference.weights import Weights, shipped

        if name == LOCAL_JUDGE:
            return shipped()
        with self._database.lease():
            if not (judge := judges.find(self._database, name)).adopted:
                raise InputError(f'"{name}" has not been adopted. "memlens tune --adopt {name}" does that.')
            return Weights(name, judge.version, *judges.weights(self._database, name))

    def why_not_tune(self) -> str | None:
        """What the labels lack for tuning, if anything."""
        from memcore.analysis.audit import tuning
        from memcore.analysis.review import histories

        return tuning.lack(histories.labelled(self._database))

    def tune(self, progress: Callable[[float], object]) -> TunedJudge:
        """Always starts from the local judge, since a tuned one may have been trained on what is now held out."""
        from memcore.analysis.audit import tuning
        from memcore.analysis.review import histories
        from memcore.inference import weights

        new, trial = tuning.tune(weights.shipped(), histories.labelled(self._database), progress)
        return judges.add(self._database, new.version, trial, new.adapters, new.calibration)
