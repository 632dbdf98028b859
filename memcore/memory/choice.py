"""Which memory system makes a run's steps."""

from collections.abc import Callable

from memcore.inference.llm.client import Client
from memcore.memory.builtin.system import Pipeline
from memcore.memory.external.driver import Driver
from memcore.memory.system import MemorySystem
from memcore.store.reading import Trace


def system_for(trace: Trace, connect: Callable[[], Client]) -> MemorySystem:
    """Our pipeline also answers for an imported run, and continues its forks."""
    system = trace.run.settings.system
    return Driver(trace, system, connect) if system else Pipeline(trace, connect)
