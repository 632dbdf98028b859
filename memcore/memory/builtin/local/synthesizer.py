"""Stage 2 by rule: is a new fact a correction, a change, a repeat or a fragment of a stored one?"""

from collections.abc import Sequence
from dataclasses import dataclass

from memcore.language import attributes, words
from memcore.language.english import patterns, vocabulary
from memcore.memory.builtin.pipeline.protocols import Decision, Draft, Scored
from memcore.model.text import count_tokens
from memcore.model.units import Fact

RELATED = 0.55
ALIKE = 0.75
SAME_BREATH_STEPS = 4
MAX_FRAGMENT_TOKENS = 12
MAX_MERGED_TOKENS = 32


@dataclass(frozen=True)
class LocalSynthesizer:
    enabled: bool = True

    def decide(self, draft: Draft, neighbours: Sequence[Scored], step: int) -> Decision | None:
        pairs = [_Pair(draft, neighbour, step) for neighbour in neighbours if self.enabled]
        pairs = [pair for pair in pairs if not _are_namesakes(pair.old.speaker, pair.new.speaker)]
        for rule in (_correction, _change, _ending, _repeat, _fragment):
            for pair in pairs:
                if decision := rule(pair):
                    return decision
        return None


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
        return self.neighbour.score >= similarity and _subject(self.new) == _subject(self.old)


def _correction(pair: _Pair) -> Decision | None:
    """The speaker takes something back, and restates it with a word or two changed."""
    if (
        not (pair.draft.corrects and pair.steps_apart and pair.is_close(RELATED))
        or _mood(pair.old)[1:] != _mood(pair.new)[1:]
    ):
        return None
    old, new = _content(pair.old), _content(pair.new)
    rivals = pair.new.attribute is not None and pair.new.attribute == pair.old.attribute
    reworded = old - new and len(old & new) >= len(old - new)
    if old != new and (rivals or reworded):
        return Decision("correction", pair.neighbour.unit, "The speaker corrected it, so it was never true.")
    return None


def _change(pair: _Pair) -> Decision | None:
    if pair.new.attribute is None or pair.new.attribute != pair.old.attribute:
        return None
    old, new = attributes.read(pair.old.text), attributes.read(pair.new.text)
    if not (old and new and old.differs_from(new)):
        return None
    if patterns.ONE_MORE.search(pair.new.text):
        return None
    return Decision("change", pair.neighbour.unit, f"It gives another {new.kind}, and only one can hold at a time.")


def _ending(pair: _Pair) -> Decision | None:
    """A state is denied, given up, or taken up again after it was denied."""
    if not pair.steps_apart or not pair.is_close(RELATED) or not _is_state(pair.old) or _is_unreal(pair.new):
        return None
    old, new = _content(pair.old), _content(pair.new) - set(words.terms(" ".join(vocabulary.ENDING_WORDS)))
    if words.is_negated(pair.old.text) != words.is_negated(pair.new.text) and old == new:
        return Decision("change", pair.neighbour.unit, "It says the opposite, and is later.")
    thing = old - set(words.terms(_verb(pair.old)))
    if patterns.ENDED.search(pair.new.text) and not words.is_negated(pair.old.text):
        ended = new - set(words.terms(pair.new.period.label if pair.new.period else ""))
        if ended and (thing or old) <= ended <= old | {"job"} and "not " + _verb(pair.new) not in pair.new.text:
            return Decision("change", pair.neighbour.unit, "It says that this has ended.")
    return None


def _repeat(pair: _Pair) -> Decision | None:
    one, two = pair.old, pair.new
    if not pair.is_close(ALIKE) or _mood(one) != _mood(two):
        return None
    # The same deed told on two days may have happened twice. How often a thing was asked of an assistant is no matter.
    is_a_deed = not _is_state(one) and not patterns.REQUEST.match(one.text)
    if is_a_deed and (one.period or one.said_on) != (two.period or two.said_on):
        return None
    old, new = _content(one), _content(two)
    if new <= old:
        return Decision("repeat", pair.neighbour.unit, "It says nothing that the stored unit does not.")
    if old <= new and one.attribute == two.attribute:
        return Decision("merge", pair.neighbour.unit, "It says all that the stored unit does, and more.", two.text)
    return None


def _fragment(pair: _Pair) -> Decision | None:
    one, two = pair.old, pair.new
    if pair.steps_apart > SAME_BREATH_STEPS or one.said_on != two.said_on or not pair.is_close(RELATED):
        return None
    if any(fact.period or (fact.attribute and not _is_taste(fact)) or not _is_own(fact) for fact in (one, two)):
        return None
    if not _things(one) & _things(two) or count_tokens(two.text) > MAX_FRAGMENT_TOKENS:
        return None
    head = one.text.removesuffix(".")
    if len(pair.neighbour.unit.version.parents) > 1:
        head = ", ".join(head.rsplit(", and ", 1))
    text = f"{head}, and{two.text.removeprefix(_subject(two))}"
    if count_tokens(text) > MAX_MERGED_TOKENS:
        return None
    return Decision("merge", pair.neighbour.unit, "Both are about the same thing, said moments apart.", text)


def _are_namesakes(one: str, other: str) -> bool:
    """Each may go by the same first name in their own facts."""
    (first, _, rest), (other_first, _, other_rest) = one.partition(" "), other.partition(" ")
    return first == other_first and bool(rest and other_rest) and rest != other_rest


def _content(fact: Fact) -> set[str]:
    """Names count as they are spelled too, since "Mitzy" and "Mitzi" have one stem."""
    spelled = words.split(" ".join(fact.entities))
    return {*words.terms(fact.text), *spelled} - vocabulary.STOP_WORDS - set(words.terms(fact.speaker))


def _subject(fact: Fact) -> str:
    """Whom the fact opens with, or else its speaker."""
    known = (name for full in (*fact.people, *fact.entities) for name in (full, full.partition(" ")[0]))
    return next((name for name in known if fact.text.startswith(name)), fact.speaker.partition(" ")[0])


def _verb(fact: Fact) -> str:
    said = words.split(fact.text.removeprefix(_subject(fact)))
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
    rest = fact.text.removeprefix(f"{_subject(fact)} ")
    return rest != fact.text and not rest.startswith(("and ", "said ", "shared ")) and ";" not in rest


def _things(fact: Fact) -> set[str]:
    nouns = [word for word in words.weighty_words(fact.text) if word != _verb(fact) and "NOUN" in words.lemmas(word)]
    return set(words.terms(" ".join(nouns))) - set(words.terms(fact.speaker))
