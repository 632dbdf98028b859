"""Rewrites the pieces of a message as self-contained facts."""

import re
from collections.abc import Sequence
from dataclasses import replace

from memcore.language import attributes, clauses, dates, names, phrases, pronouns, referents, replies, secrets, words
from memcore.language.clauses import Clause
from memcore.language.english import patterns, vocabulary
from memcore.language.replies import Reply
from memcore.memory.builtin.local import information, topics
from memcore.memory.builtin.local.sorting import NOT_THEIR_WORDS, OWN, Piece
from memcore.memory.builtin.pipeline.protocols import Draft
from memcore.model.conversation import Message
from memcore.model.events import DropReason
from memcore.model.text import count_tokens, single_spaced
from memcore.model.units import Fact, Rewrite, Span

MAX_JOINED_TOKENS = 45
MIN_FRAGMENT_WORDS = 3
CLAUSES_THAT_ANSWER = 3
"""How many of a message's first facts are taken to answer the question before it."""
UNCLEAR = 0.18
"""A fact's information score is multiplied by this if it is unclear what the fact is about."""
SURE_OF_A_FRAGMENT = 0.6
MOST_WORDS_IN_A_VALUE = 14
PASSAGE_WORDS = 32
TRAILING = re.compile(r"""[^\w"”')\]%+#?]+$""")


class Wording:
    """Builds the drafts for one message, tracking the people and things that its pieces have mentioned so far."""

    def __init__(self, message: Message, earlier: Sequence[Message]) -> None:
        self._message = message
        self._earlier = earlier
        self.previous = earlier[-1] if earlier else None
        self.listeners = list(
            dict.fromkeys(
                m.speaker for m in earlier if m.speaker != message.speaker and m.role in ("user", "assistant")
            )
        )
        self._present = [message.speaker, *self.listeners]
        self._cast = referents.cast_for(message, earlier)
        self._question = replies.question_before(message, self.previous, self._cast)
        self.drafts: list[Draft] = []
        self.is_tidy = pronouns.is_tidy(message.text)
        self._piece = Piece(Clause("", 0))
        self._own_words: list[str] = []
        self._corrects = False
        self._follows_a_fact = False

    @property
    def _answers(self) -> bool:
        return self._question is not None and len(self.drafts) < CLAUSES_THAT_ANSWER

    def begin(self, piece: Piece, follows_a_fact: bool) -> None:
        """Call this for every piece in turn, whether or not it is kept."""
        self._piece, self._follows_a_fact = piece, follows_a_fact
        if piece.drop_reason not in NOT_THEIR_WORDS:
            self._own_words += piece.clause.text.split()
            self._corrects |= piece.is_a("correction") or bool(patterns.CORRECTION.search(piece.clause.text))

    def keep_reply(self, reply: Reply, clause: Clause, *, corrects: bool = False) -> None:
        if corrects:
            self._corrects = True
            self._own_words += reply.statement.split()
        self._keep(self._draft(reply.statement, (reply.completes, self.span(clause))))

    @property
    def speaker(self) -> str:
        return self._cast.speaker

    @property
    def is_between_people(self) -> bool:
        return self._cast.listener not in (None, "the assistant")

    def keep_statement(self, whole: Clause, clause: Clause) -> DropReason | None:
        """Keeps a draft of `clause`, which is `whole` without its openers, unless it says too little."""
        said = pronouns.expand(_without_ending(f"{self._piece.subject} {clause.text}".strip()))
        said = pronouns.with_subject(said) if self.is_tidy else said
        if (own := patterns.I_AM.fullmatch(said)) and clauses.is_called(own["name"].split()[0], [self.speaker]):
            said = f"I am {own['more']}" if own["more"] else f"My name is {own['name']}"
        weighty = set(words.weighty_words(said)) - set(words.split(" ".join(self.listeners)))
        is_too_short = not phrases.has_finite_verb(said) and len(weighty) < MIN_FRAGMENT_WORDS
        is_an_answer = self._piece.chance("state", "change") >= SURE_OF_A_FRAGMENT or (
            self._answers and self._piece.is_a(*OWN)
        )
        if words.is_number(said) and not self._answers:
            return "small_talk"
        if not weighty or patterns.URGING.match(said) or (is_too_short and not is_an_answer):
            return "small_talk"
        trimmed = (whole.cut(0, clause.start - whole.start), whole.cut(clause.end - whole.start))
        self._keep_clause(
            said, self.span(clause), [Rewrite(kind="filler", before=p.text, after="") for p in trimmed if p.text]
        )
        return None

    @property
    def is_a_state(self) -> bool:
        return self._piece.is_a("state", "change", "correction")

    def _is_a_value(self, said: str) -> bool:
        """Whether the clause gives a state briefly or with a number. A long remark tends to repeat what is known."""
        return self.is_a_state and (len(said.split()) <= MOST_WORDS_IN_A_VALUE or any(map(str.isdigit, said)))

    def _keep_clause(self, said: str, span: Span, fillers: list[Rewrite]) -> None:
        """A clause about "it" joins the fact before it if it can, since that needs no guess at what "it" is."""
        draft = self._draft(said, (span,), fillers)
        if referents.leaning(said) <= ({"there"} if self._cast.place else set()):
            is_unclear = phrases.is_a_fragment(said) or not phrases.has_finite_verb(said)
            is_unclear = is_unclear or bool(patterns.OPENS_WITH_HE.match(draft.fact.text))
            self._keep(self._unclear(draft, said) if is_unclear else draft)
        elif self._follows_a_fact and (joined := _joined(self.drafts[-1], draft, self.speaker)):
            self.drafts[-1] = joined
        elif named := referents.with_things_named(said, self._cast):
            said, rewrite = named
            draft = self._draft(said, (span,), [*fillers, rewrite])
            gives_a_value = self._answers or self._corrects or patterns.MARKS_A_DIFFERENCE.search(said)
            self._keep(draft if gives_a_value or not said.startswith(rewrite.after) else _as_a_remark(draft))
        else:
            self._keep(self._unclear(draft, said))
        self._cast = referents.noted(self._cast, said, self._present)

    def _unclear(self, draft: Draft, said: str) -> Draft:
        """For a clause with an unnamed topic: quotes nearby words that name it, or else may lower the score."""
        fact = draft.fact
        is_telling = fact.entities or fact.period or len(set(words.weighty_words(said))) >= MIN_FRAGMENT_WORDS
        is_wanted = self.is_tidy and not self._corrects and (is_telling or (self._answers and not self.drafts))
        topic = topics.find(said, fact.sources[-1].start, self._message, self._earlier) if is_wanted else None
        if not topic and self._is_a_value(said) and not self.drafts:
            topic = topics.asked(self._message, self.previous)
        if topic:
            text = f"{topic.opening}, {_attributed(fact, self.speaker, always=True)}"
            return replace(draft, fact=fact.model_copy(update={"text": text, "sources": (topic.span, *fact.sources)}))
        is_a_story = is_telling and self._piece.is_a(*OWN) and (self.is_between_people or not self.is_tidy)
        stands_alone = fact.entities or fact.period or self._is_a_value(said) or is_a_story
        return draft if stands_alone else replace(draft, information=draft.information * UNCLEAR)

    def _keep(self, draft: Draft) -> None:
        fact = draft.fact
        prompt = self._question.named if self._question and self._answers else None
        text = secrets.mask(_attributed(fact, self.speaker))  # it may quote earlier words
        self.drafts.append(
            replace(draft, fact=fact.model_copy(update={"text": text, "prompt": prompt and secrets.mask(prompt)}))
        )

    def keep_verbatim(self, text: str, clause: Clause, is_instruction: bool = False) -> None:
        fact = self._fact(text, (self.span(clause),))
        fact = fact.model_copy(update={"is_instruction": is_instruction, "state": float(is_instruction)})
        self._keep(Draft(fact, information.UNREAD, definite=True, passage=self._passage if is_instruction else ""))

    @property
    def _passage(self) -> str:
        """The speaker's latest words in this message. If they are few, the question that they answer comes first."""
        asked = topics.asked(self._message, self.previous) if len(self._own_words) <= PASSAGE_WORDS / 3 else None
        before = f"{self.previous.speaker}: {asked.words} " if asked and self.previous else ""
        count = max(PASSAGE_WORDS, len(self._piece.clause.text.split()))
        return f"{before}{self.speaker}: {' '.join(self._own_words[-count:])}"

    def _draft(self, said: str, sources: tuple[Span, ...], rewrites: Sequence[Rewrite] = ()) -> Draft:
        named = names.find(said)
        has_own_person = referents.has_its_own_person(said, self._cast, self._present)
        cast = replace(self._cast, other=None) if has_own_person else self._cast
        is_rewritten = len(sources) > 1 or (
            pronouns.can_be_rewritten(said, self.is_tidy) and (self.is_between_people or not words.is_command(said))
        )
        if is_rewritten:
            text, pronoun_rewrites = pronouns.to_third_person(pronouns.as_statement(said, self.is_between_people), cast)
        else:
            as_typed = single_spaced(self._message.text[sources[-1].start : sources[-1].end])
            text, pronoun_rewrites = _without_ending(as_typed), []
        text, date_rewrites, period = dates.resolve(text, self._message.day)
        text = _sentence(text) if is_rewritten else f'{cast.speaker} said "{text}"'

        entities = [name for name in named.entities if not clauses.is_called(name, self._present)]
        referred = cast.other if cast.other and any(r.after.startswith(cast.other) for r in pronoun_rewrites) else None
        setting = attributes.read(text)
        fact = self._fact(
            text, sources, *named.people, *([referred] if referred and "'s " not in referred else [])
        ).model_copy(
            update={
                "rewrites": (
                    *(r for r in rewrites if is_rewritten or r.kind == "filler"),
                    *pronoun_rewrites,
                    *date_rewrites,
                ),
                "entities": tuple(entities),
                "places": tuple(named.places),
                "aliases": tuple(names.aliases(text)),
                "period": period,
                "attribute": setting.attribute if setting else None,
                "state": round(self._piece.chance("state", "change", "correction"), 2),
            }
        )
        estimate = information.estimate(
            said,
            about_someone=bool(referred) or said.startswith(tuple(entities)) or self._is_a_note(said),
            dated=bool(period),
            named=bool(entities),
            answers=self._answers,
        )
        marked = patterns.MARKS_A_DIFFERENCE.search(said)
        return Draft(
            fact,
            max(estimate, information.of_sort(self._piece.chance(*OWN), fact.state or 0)),
            definite=bool(period or setting or marked or self._corrects or self._is_a_value(said)),
            corrects=self._corrects,
            changes=max(self._corrects, self._piece.chance("change", "correction")),
            passage=self._passage,
        )

    def _is_a_note(self, said: str) -> bool:
        """Whether the clause opens with the speaker's name or "user", as an agent's notes on its user do."""
        return said.removeprefix("The ").casefold().startswith((f"{self.speaker.casefold()} ", "user ", "user's "))

    def _fact(self, text: str, sources: tuple[Span, ...], *others: str) -> Fact:
        message = self._message
        people = tuple(dict.fromkeys([message.speaker, *others]))
        return Fact(text=text, sources=sources, speaker=message.speaker, said_on=message.day, people=people)

    def span(self, clause: Clause) -> Span:
        return Span(message=self._message.id, start=clause.start, end=clause.end)


def _without_ending(text: str) -> str:
    """Strips trailing punctuation and emoji. An emoji stays if it is the object, as in "I love 🍕"."""
    return text.rstrip(".! ") if patterns.EMOJI_AS_OBJECT.search(text) else TRAILING.sub("", text)


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:] + ("" if text.endswith(('?"', '."', '!"')) else ".")


def _continuing(sentence: str) -> str:
    """A sentence as it is written in the middle of another."""
    first, second, *_ = [*words.split(sentence), "", ""]
    is_a_bare_noun = words.lemmas(first).get("NOUN") == (first,) and first not in vocabulary.STOP_WORDS
    # As in "Pepper is ill".
    may_be_a_name = is_a_bare_noun and not first.endswith("ing") and "VBZ" in words.verb_forms(second)
    return sentence if may_be_a_name or names.opens_with_name(sentence) else sentence[0].lower() + sentence[1:]


def _attributed(fact: Fact, speaker: str, always: bool = False) -> str:
    """A remark that names nobody is stored as something that its speaker said."""
    text = fact.text
    if text.startswith((speaker, *fact.people, *fact.entities)) or (
        speaker.casefold() in text.casefold() and not always
    ):
        return text
    if not phrases.has_finite_verb(text) or phrases.is_a_fragment(text):
        return f'{speaker} said "{text}"'
    return f"{speaker} said {_continuing(text)}"


def _as_a_remark(draft: Draft) -> Draft:
    """Clears the attribute: after "My favourite film is Stalker", "It's a slow burn" does not name another film."""
    return replace(draft, fact=draft.fact.model_copy(update={"attribute": None}))


def _joined(first: Draft, second: Draft, speaker: str) -> Draft | None:
    """Joins two drafts, unless too long, or the first is chatter or has an attribute (which may change alone)."""
    one, two = first.fact, second.fact
    if one.attribute or (first.information < information.ABOUT_SOMEONE / 2 <= second.information / 2):
        return None
    text = f"{one.text.removesuffix('.')}; {two.text if two.text.startswith(speaker) else _continuing(two.text)}"
    if count_tokens(text) > MAX_JOINED_TOKENS or not one.text.endswith("."):
        return None
    span = one.sources[-1].model_copy(update={"end": two.sources[-1].end})
    fact = one.joined(two, text).model_copy(update={"sources": (*one.sources[:-1], span)})
    definite, changes = first.definite or second.definite, max(first.changes, second.changes)
    return replace(
        first, fact=fact, definite=definite, corrects=second.corrects, changes=changes, passage=second.passage
    )
