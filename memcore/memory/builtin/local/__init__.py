"""The engine that needs no key: rules for English, and small models on the CPU."""

from memcore.inference import models
from memcore.inference.reader import Reader
from memcore.inference.tagger import Tagger
from memcore.language.words import terms
from memcore.memory.builtin.local import changes
from memcore.memory.builtin.local.answerer import LocalAnswerer
from memcore.memory.builtin.local.consolidator import LocalConsolidator
from memcore.memory.builtin.local.extractor import LocalExtractor
from memcore.memory.builtin.local.planner import FlatPlanner, LocalPlanner
from memcore.memory.builtin.local.synthesizer import LocalSynthesizer
from memcore.memory.builtin.pipeline.protocols import Engine
from memcore.model.run import Settings


def local_engine(settings: Settings) -> Engine:
    """Each model loads when it is first called, so a file with no questions needs no reranker or reader."""
    return Engine(
        terms=terms,
        embedder=models.Embedder(settings.embedder),
        extractor=LocalExtractor(),
        synthesizer=LocalSynthesizer(enabled=settings.synthesis),
        consolidator=LocalConsolidator(),
        planner=LocalPlanner() if settings.planning else FlatPlanner(),
        reranker=models.Reranker(settings.reranker),
        answerer=LocalAnswerer(Reader(settings.reader)),
    )


def warm_up(settings: Settings) -> None:
    """Loads every model now, so that loading is not timed as work."""
    models.Embedder(settings.embedder).embed(["ready"])
    Tagger().tag([("ready", "")])
    changes.scores([("ready", "ready")])
    models.Reranker(settings.reranker).score("ready", ["ready"])
    Reader(settings.reader).complete(["ready"], max_tokens=1)
