"""The work that is done for a window of messages at once, before their steps are made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from memcore.inference.llm import scope
from memcore.memory.builtin.pipeline.memory import Memory, pack, unpack
from memcore.memory.builtin.pipeline.protocols import Draft, Engine, Extraction, Proposal, Turn, WindowSynthesizer
from memcore.memory.builtin.pipeline.windows import Window
from memcore.model.conversation import Message
from memcore.model.errors import StepError
from memcore.model.events import Failed
from memcore.model.units import Unit

KNOWN_UNITS = 10
RIVALS_EACH, SMALL_MEMORY = 2, 40
"""A large model is shown this many nearest units for each new fact, or every unit if memory is this small."""


class Prepared(NamedTuple):
    extraction: Extraction
    vectors: Mapping[str, bytes]
    """The embedding of each fact, by its text."""


def prepare(
    engine: Engine, window: Window, earlier: Callable[[Message], Sequence[Message]], memory: Memory
) -> dict[int, Prepared]:
    """Prepares each step from memory as it was before the window, so a run resumed mid-window repeats its prompts."""
    messages, first = list(window.values()), min(window)
    with scope.at(first, max(window)):
        if engine.compressor:
            known = _introductions(memory.live_before(first))
            extractions = engine.compressor.compress(messages, earlier(messages[0]), known)
        else:
            extractions = engine.extractor.extract([Turn(message, earlier(message)) for message in messages])
        extractions = list(map(_timed, extractions, messages))
        drafts = [draft for extraction in extractions for draft in extraction.drafts]
        texts = [draft.fact.text for draft in drafts]
        vectors = dict(zip(texts, map(pack, engine.embedder.embed(texts) if texts else ()), strict=True))
        if engine.window_synthesizer and drafts:
            rivals = _rivals(drafts, vectors, memory, first)
            extractions = _with_proposals(engine.window_synthesizer, extractions, rivals, bool(engine.fallback))
    return {step: Prepared(extraction, vectors) for step, extraction in zip(window, extractions, strict=True)}


def _timed(extraction: Extraction, message: Message) -> Extraction:
    drafts = [replace(each, fact=each.fact.model_copy(update={"said_at": message.at})) for each in extraction.drafts]
    return replace(extraction, drafts=drafts)


def _introductions(units: Sequence[Unit]) -> list[str]:
    """The first unit to mention each name, which tends to explain the name. Recently mentioned names come first."""
    first = {name: unit.text for unit in reversed(units) for name in unit.version.fact.entities}
    return list(dict.fromkeys(first.values()))[:KNOWN_UNITS]


def _rivals(drafts: Sequence[Draft], vectors: Mapping[str, bytes], memory: Memory, step: int) -> list[Unit]:
    live = memory.live_before(step)
    if len(live) <= SMALL_MEMORY:
        return live
    attributes = {draft.fact.attribute for draft in drafts if draft.fact.attribute}
    wanted = {unit.id for unit in live if unit.version.fact.attribute in attributes}
    for draft in drafts:
        wanted.update(unit.id for unit in memory.nearest_of(live, unpack(vectors[draft.fact.text]), RIVALS_EACH))
    return [unit for unit in live if unit.id in wanted]


def _with_proposals(
    synthesizer: WindowSynthesizer, extractions: list[Extraction], rivals: Sequence[Unit], falls_back: bool
) -> list[Extraction]:
    """Adds proposals to the drafts. A failure is recorded at the window's last message that has a fact."""
    drafts = [draft for extraction in extractions for draft in extraction.drafts]
    failures: list[Failed] = []
    proposals: list[list[Proposal]] = [[] for _ in drafts]
    note = "There was nothing to compare it with."
    try:
        if rivals or len(drafts) > 1:
            proposals = synthesizer.propose(drafts, rivals, failures.append)
            note = "The model read it with the nearest units, and found it to be one more fact."
    except StepError as error:
        failures.append(Failed(task="synthesize", reason=str(error), recovery="local" if falls_back else None))
    if failures:
        note = "The comparison failed, wholly or in part, so it is added as it is."
    if not any(failure.recovery for failure in failures):
        decided = (replace(draft, proposals=own, if_added=note) for draft, own in zip(drafts, proposals, strict=True))
        extractions = [replace(each, drafts=[next(decided) for _ in each.drafts]) for each in extractions]
    last = next(each for each in reversed(extractions) if each.drafts)
    return [replace(each, failures=each.failures + failures) if each is last else each for each in extractions]
