"""Stage 2: decides whether a new fact repeats a stored one, ends any, or continues one."""

from collections.abc import Sequence
from dataclasses import dataclass

from memcore.language import attributes, referents, words
from memcore.language.english import patterns, vocabulary
from memcore.language.referents import subject_of
from memcore.memory.builtin.local import changes
from memcore.memory.builtin.pipeline.protocols import Decision, Draft, Scored
from memcore.model.text import count_tokens
from memcore.model.units import Fact

RELATED = 0.55
ALIKE = 0.75
SAME_BREATH_STEPS = 4
MAX_FRAGMENT_TOKENS = 12
MAX_MERGED_TOKENS = 32
ITEMS_IN_A_LIST = 4


@dataclass(frozen=True)
class LocalSynthesizer:
    enabled: bool = True

    def decide(self, draft: Draft, neighbours: Sequence[Scored], step: int) -> list[Decision]:
        if not self.enabled:
            return []
        pairs = [_Pair(draft, neighbour, step) for neighbour in neighbours if neighbour.score >= RELATED]
        pairs = [pair for pair in pairs if not referents.are_namesakes(pair.old, pair.new)]
        repeat = next(filter(None, map(_repeat, pairs)), None)
        if repeat and repeat.action == "repeat" and not draft.corrects:
            return [repeat]
        endings = changes.decide(draft, neighbours, step)
        if endings and endings[0].action != "add":
            return endings
        merge = repeat or next(filter(None, (rule(pair) for rule in (_same_list, _fragment) for pair in pairs)), None)
        return [merge] if merge else endings


@dataclass(frozen=True)
class _Pair:
    draft: Draft
    neighbour: Scored
    step: int

    @property
    def new(self) -> Fact:
        return self.draft.fact

    @property
    def old(self) -> Fact:
        return self.neighbour.unit.version.fact

    @property
    def steps_apart(self) -> int:
        return self.step - self.neighbour.unit.version.step

    def is_close(self, similarity: float) -> bool:
        """Similar enough, and about the same person."""
        return self.neighbour.score >= similarity and subject_of(self.new) == subject_of(self.old)


def _repeat(pair: _Pair) -> Decision | None:
    one, two = pair.old, pair.new
    if not pair.is_close(ALIKE) or _mood(one) != _mood(two):
        return None
    # The same event told on two days may have happened twice.
    if not _is_state(one) and (one.period or one.said_on) != (two.period or two.said_on):
        return None
    old, new = _content(one), _content(two)
    if new <= old:
        return Decision("repeat", pair.neighbour.unit, "It says nothing that the stored unit does not.")
    if old <= new and one.attribute == two.attribute:
        return Decision("merge", pair.neighbour.unit, "It says all that the stored unit does, and more.", two.text)
    return None


def _same_list(pair: _Pair) -> Decision | None:
    """ "My hens are A, B and C" and "I keep hens called C, A and B" are one fact."""
    one, two = pair.old, pair.new
    if any(fact.period or fact.text.count(",") < 2 or any(_mood(fact)[:2]) for fact in (one, two)):
        return None
    old, new = _content(one), _content(two)
    has_the_same_details = set(one.entities) == set(two.entities) and not any(map(words.is_number, new - old))
    if has_the_same_details and len(old & new) >= ITEMS_IN_A_LIST and len(old ^ new) <= (3 if one.entities else 0):
        return Decision(
            "merge", pair.neighbour.unit, "It lists the same things again.", max(one.text, two.text, key=len)
        )
    return None


def _fragment(pair: _Pair) -> Decision | None:
    one, two = pair.old, pair.new
    if pair.steps_apart > SAME_BREATH_STEPS or one.said_on != two.said_on or not pair.is_close(RELATED):
        return None
    if any(fact.period or (fact.attribute and not _is_taste(fact)) or not _is_own(fact) for fact in (one, two)):
        return None
    if any(fact.entities or any(map(str.isdigit, fact.text)) for fact in (one, two)):  # a value may change alone
        return None
    if not _things(one) & _things(two) or count_tokens(two.text) > MAX_FRAGMENT_TOKENS:
        return None
    head = one.text.removesuffix(".")
    if len(pair.neighbour.unit.version.parents) > 1:
        head = ", ".join(head.rsplit(", and ", 1))
    text = f"{head}, and{two.text.removeprefix(subject_of(two))}"
    if count_tokens(text) > MAX_MERGED_TOKENS:
        return None
    return Decision("merge", pair.neighbour.unit, "Both are about the same thing, said moments apart.", text)


def _content(fact: Fact) -> set[str]:
    """The fact's content terms. Names are also kept as spelled, since "Mitzy" and "Mitzi" have the same stem."""
    spelled = words.split(" ".join(fact.entities))
    return {*words.terms(fact.text), *spelled} - vocabulary.STOP_WORDS - set(words.terms(fact.speaker))


def _verb(fact: Fact) -> str:
    said = words.split(fact.text.removeprefix(subject_of(fact)))
    verbs = (word for word in said if word in vocabulary.AUXILIARIES or words.verb_forms(word) & {"VBZ", "VBD"})
    return next(verbs, "")


def _is_state(fact: Fact) -> bool:
    verb = _verb(fact)
    return not fact.period and (verb == "cannot" or "VBZ" in words.verb_forms(verb))


def _is_unreal(fact: Fact) -> bool:
    return bool(patterns.UNREAL.search(fact.text))


def _mood(fact: Fact) -> tuple[bool, ...]:
    return (
        words.is_negated(fact.text),
        _is_unreal(fact),
        _is_state(fact),
        bool(patterns.ENDED.search(fact.text)),
    )


def _is_taste(fact: Fact) -> bool:
    setting = attributes.read(fact.text)
    return setting is not None and setting.kind == "attitude"


def _is_own(fact: Fact) -> bool:
    """Whether it reads "<speaker> <verb> ...", so that another such can be joined on with "and"."""
    rest = fact.text.removeprefix(f"{subject_of(fact)} ")
    return rest != fact.text and not rest.startswith(("and ", "said ", "shared ")) and ";" not in rest


def _things(fact: Fact) -> set[str]:
    nouns = [word for word in words.weighty_words(fact.text) if word != _verb(fact) and "NOUN" in words.lemmas(word)]
    return set(words.terms(" ".join(nouns))) - set(words.terms(fact.speaker))
