"""Which memory system makes a run's steps."""

from collections.abc import Callable

from memcore.inference.llm.client import Client
from memcore.memory.external.driver import Driver
from memcore.memory.system import MemorySystem
from memcore.store.reading import Trace


def system_for(trace: Trace, connect: Callable[[], Client]) -> MemorySystem:
    """Our pipeline also answers for an imported run, and continues its forks."""
    if system := trace.run.settings.system:
        return Driver(trace, system, connect)
    from memcore.memory.builtin.system import Pipeline  # slow to import

    return Pipeline(trace, connect)
