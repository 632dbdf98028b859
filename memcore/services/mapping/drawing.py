"""What the map shows at a step."""

from memcore.analysis import layout
from memcore.analysis.layout import Layout
from memcore.model.dots import Dot
from memcore.store import positions
from memcore.store.reading import Trace


def at(trace: Trace, step: int) -> tuple[list[Dot], Layout] | None:
    """The versions made by then, and where they lie. None if there are none."""
    dots = positions.dots(trace, step)
    return (dots, layout.of_run(trace)) if dots else None
