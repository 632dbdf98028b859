"""Builds the engine for a run's settings."""

from collections.abc import Callable
from dataclasses import replace

from memcore.inference.llm.client import Client
from memcore.inference.llm.tasks import Model
from memcore.memory.builtin.llm.compress import LlmCompressor
from memcore.memory.builtin.llm.embed import EndpointEmbedder
from memcore.memory.builtin.llm.retrieve import LlmAnswerer, LlmPlanner
from memcore.memory.builtin.llm.synthesize import LlmSynthesizer
from memcore.memory.builtin.local import local_engine
from memcore.memory.builtin.pipeline.protocols import Engine
from memcore.model.calls import Endpoint
from memcore.model.run import AT_THE_ENDPOINT, Settings


def engine_for(settings: Settings, connect: Callable[[], Client] = lambda: Client(Endpoint())) -> Engine:
    engine = local = local_engine(settings)
    if not settings.uses_endpoint:
        return engine
    client = connect()
    model = Model(client, settings.model or "", settings.prompts)
    if settings.embedder.startswith(AT_THE_ENDPOINT):
        engine = replace(engine, embedder=EndpointEmbedder(client, settings.embedder.removeprefix(AT_THE_ENDPOINT)))
    if "compress" in settings.llm:
        engine = replace(engine, compressor=LlmCompressor(model, local.extractor, settings.gate, settings.fallback))
    if "synthesize" in settings.llm and settings.synthesis:
        engine = replace(engine, window_synthesizer=LlmSynthesizer(model))
    if "retrieve" in settings.llm:
        planner = LlmPlanner(model) if settings.planning else local.planner
        engine = replace(engine, planner=planner, answerer=LlmAnswerer(model))
    return replace(engine, concurrency=client.endpoint.concurrency, fallback=local if settings.fallback else None)
