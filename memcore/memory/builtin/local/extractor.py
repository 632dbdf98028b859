"""Stage 1 by rule: a message becomes self-contained facts, and a reason for all else."""

import re
from collections.abc import Sequence
from dataclasses import replace

from memcore.language import attributes, clauses, dates, names, phrases, pronouns, referents, replies, words
from memcore.language.clauses import Clause
from memcore.language.english import patterns
from memcore.memory.builtin.local import information, topics
from memcore.memory.builtin.pipeline.protocols import Draft, Extraction
from memcore.model.conversation import Message
from memcore.model.events import Dropped, DropReason
from memcore.model.text import count_tokens
from memcore.model.units import Fact, Rewrite, Span

MAX_JOINED_TOKENS = 45
MIN_FRAGMENT_WORDS = 3
CLAUSES_THAT_ANSWER = 3
"""How many of a message's first facts are taken to answer the question before it."""
UNCLEAR = 0.18
"""The share of its worth that a fact keeps if nobody could tell what it is about."""
TRAILING = re.compile(r"""[^\w"”')\]%+#?]+$""")


class LocalExtractor:
    def extract(self, message: Message, earlier: Sequence[Message]) -> Extraction:
        if message.role == "user":
            return _Reading(message, earlier).run()
        whole = Clause(message.text, 0).cut(0)
        span = Span(message=message.id, start=whole.start, end=whole.end)
        return Extraction(
            dropped=[Dropped(span=span, reason=message.role)] if whole.text and message.role != "log" else []
        )


class _Reading:
    """One pass over one person's message, which remembers whom and what its clauses have mentioned."""

    def __init__(self, message: Message, earlier: Sequence[Message]) -> None:
        self._message = message
        self._earlier = earlier
        self._previous = earlier[-1] if earlier else None
        self._listeners = list(
            dict.fromkeys(
                m.speaker for m in earlier if m.speaker != message.speaker and m.role in ("user", "assistant")
            )
        )
        self._present = [message.speaker, *self._listeners]
        self._cast = referents.cast_for(message, earlier)
        self._question = replies.question_before(message, self._previous, self._cast)
        self._drafts: list[Draft] = []
        self._dropped: list[Dropped] = []
        self._corrects = False
        self._follows_a_fact = False

    @property
    def _answers(self) -> bool:
        return self._question is not None and len(self._drafts) < CLAUSES_THAT_ANSWER

    def run(self) -> Extraction:
        for position, clause in enumerate(clauses.split(self._message.text)):
            self._corrects |= bool(patterns.CORRECTION.search(clause.text))
            reason = self._read(clause, opens_message=position == 0)
            if reason:
                self._dropped.append(Dropped(span=self._span(clause), reason=reason))
            self._follows_a_fact = reason is None
        return Extraction(self._drafts, self._dropped)

    def _read(self, whole: Clause, opens_message: bool) -> DropReason | None:
        """Keeps a draft of the clause, or says why not."""
        speaker = self._cast.speaker
        if attachment := patterns.ATTACHMENT.fullmatch(whole.text):
            self._keep_verbatim(f"{speaker} shared {phrases.shown(attachment['kind'], attachment['caption'])}.", whole)
            return None
        if not words.is_english(whole.text) and not whole.is_question:
            self._keep_verbatim(f"{speaker}: {whole.text}", whole)
            return None
        if opens_message and (reply := replies.complete(whole, self._message.speaker, self._previous, self._listeners)):
            self._keep(self._draft(reply.statement, (reply.completes, self._span(whole))))
            return None
        clause = clauses.trim(whole, self._listeners)
        if reply := replies.amend(clause, self._message.speaker, self._earlier):
            self._keep(self._draft(reply.statement, (reply.completes, self._span(clause))))
            return None
        if request := patterns.REMEMBER_THAT.match(clause.text):
            clause = clause.cut(request.end(), len(clause.text.rstrip("?")))
        elif whole.is_question or clause.is_question:
            return "question"
        if self._cast.listener in (None, "the assistant") and patterns.STANDING_ORDER.match(clause.text):
            self._keep_verbatim(f'{speaker} gave the instruction "{clause.text}"', clause, is_instruction=True)
            return None
        said = pronouns.with_subject(pronouns.expand(_without_ending(clause.text)))
        if (own := patterns.I_AM.fullmatch(said)) and clauses.is_called(own["name"].split()[0], [speaker]):
            said = f"My name is {own['name']}"
        weighty = set(words.weighty_words(said)) - set(words.split(" ".join(self._listeners)))
        if (
            not weighty
            or patterns.URGING.match(said)
            or (not phrases.has_finite_verb(said) and len(weighty) < MIN_FRAGMENT_WORDS)
        ):
            return "small_talk"
        trimmed = (whole.cut(0, clause.start - whole.start), whole.cut(clause.end - whole.start))
        self._keep_clause(
            said, self._span(clause), [Rewrite(kind="filler", before=p.text, after="") for p in trimmed if p.text]
        )
        return None

    def _keep_clause(self, said: str, span: Span, fillers: list[Rewrite]) -> None:
        """A clause about "it" joins the fact before it if it can, since that needs no guess at what "it" is."""
        draft = self._draft(said, (span,), fillers)
        if referents.leaning(said) <= ({"there"} if self._cast.place else set()):
            is_unclear = phrases.is_a_fragment(said) or patterns.OPENS_WITH_HE.match(draft.fact.text)
            self._keep(self._unclear(draft, said) if is_unclear else draft)
        elif self._follows_a_fact and (joined := _joined(self._drafts[-1], draft, self._cast.speaker)):
            self._drafts[-1] = joined
        elif named := referents.with_things_named(said, self._cast):
            said, rewrite = named
            draft = self._draft(said, (span,), [*fillers, rewrite])
            gives_a_value = self._answers or self._corrects or patterns.MARKS_A_DIFFERENCE.search(said)
            self._keep(draft if gives_a_value or not said.startswith(rewrite.after) else _as_a_remark(draft))
        else:
            self._keep(self._unclear(draft, said))
        self._cast = referents.noted(self._cast, said, self._present)

    def _unclear(self, draft: Draft, said: str) -> Draft:
        """It is about something that it does not name. It quotes the words that do, or else it is worth little."""
        fact = draft.fact
        is_telling = fact.entities or fact.period or len(set(words.weighty_words(said))) >= MIN_FRAGMENT_WORDS
        is_wanted = is_telling or (self._answers and not self._drafts)
        if is_wanted and (topic := topics.find(said, fact.sources[-1].start, self._message, self._earlier)):
            text = f"{topic.opening}, {_attributed(fact, self._cast.speaker, always=True)}"
            return replace(draft, fact=fact.model_copy(update={"text": text, "sources": (topic.span, *fact.sources)}))
        return draft if fact.entities or fact.period else replace(draft, information=draft.information * UNCLEAR)

    def _keep(self, draft: Draft) -> None:
        fact = draft.fact
        prompt = self._question.named if self._question and self._answers else None
        self._drafts.append(
            replace(
                draft, fact=fact.model_copy(update={"text": _attributed(fact, self._cast.speaker), "prompt": prompt})
            )
        )

    def _keep_verbatim(self, text: str, clause: Clause, is_instruction: bool = False) -> None:
        fact = self._fact(text, (self._span(clause),)).model_copy(update={"is_instruction": is_instruction})
        self._keep(Draft(fact, information.UNREAD, definite=True))

    def _draft(self, said: str, sources: tuple[Span, ...], rewrites: Sequence[Rewrite] = ()) -> Draft:
        named = names.find(said)
        has_own_person = referents.has_its_own_person(said, self._cast, self._present)
        cast = replace(self._cast, other=None) if has_own_person else self._cast
        text, pronoun_rewrites = pronouns.to_third_person(pronouns.as_statement(said), cast)
        text, date_rewrites, period = dates.resolve(text, self._message.day)
        text = _sentence(text)

        entities = [name for name in named.entities if not clauses.is_called(name, self._present)]
        referred = cast.other if cast.other and any(r.after.startswith(cast.other) for r in pronoun_rewrites) else None
        setting = attributes.read(text)
        fact = self._fact(
            text, sources, *named.people, *([referred] if referred and "'s " not in referred else [])
        ).model_copy(
            update={
                "rewrites": (*rewrites, *pronoun_rewrites, *date_rewrites),
                "entities": tuple(entities),
                "places": tuple(named.places),
                "aliases": tuple(names.aliases(text)),
                "period": period,
                "attribute": setting.attribute if setting else None,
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
            fact, estimate, definite=bool(period or setting or marked or self._corrects), corrects=self._corrects
        )

    def _is_a_note(self, said: str) -> bool:
        """An agent may write of its user in the third person."""
        return (
            said.removeprefix("The ").casefold().startswith((f"{self._cast.speaker.casefold()} ", "user ", "user's "))
        )

    def _fact(self, text: str, sources: tuple[Span, ...], *others: str) -> Fact:
        message = self._message
        people = tuple(dict.fromkeys([message.speaker, *others]))
        return Fact(text=text, sources=sources, speaker=message.speaker, said_on=message.day, people=people)

    def _span(self, clause: Clause) -> Span:
        return Span(message=self._message.id, start=clause.start, end=clause.end)


def _without_ending(text: str) -> str:
    """An emoji stays if it is the object, as in "I love 🍕"."""
    return text.rstrip(".! ") if patterns.EMOJI_AS_OBJECT.search(text) else TRAILING.sub("", text)


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:] + ("" if text.endswith(('?"', '."', '!"')) else ".")


def _continuing(sentence: str) -> str:
    """A sentence as it is written in the middle of another."""
    return sentence if names.opens_with_name(sentence) else sentence[0].lower() + sentence[1:]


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
    """After "My favourite film is Stalker", "It's a slow burn" does not name another film."""
    return replace(draft, fact=draft.fact.model_copy(update={"attribute": None}))


def _joined(first: Draft, second: Draft, speaker: str) -> Draft | None:
    """An attribute stays alone, since it may be superseded, and chatter does not ride in on a later fact."""
    one, two = first.fact, second.fact
    if one.attribute or (first.information < information.ABOUT_SOMEONE / 2 <= second.information / 2):
        return None
    text = f"{one.text.removesuffix('.')}; {two.text if two.text.startswith(speaker) else _continuing(two.text)}"
    if count_tokens(text) > MAX_JOINED_TOKENS or not one.text.endswith("."):
        return None
    span = one.sources[-1].model_copy(update={"end": two.sources[-1].end})
    fact = one.joined(two, text).model_copy(update={"sources": (*one.sources[:-1], span)})
    return Draft(fact, first.information, first.definite or second.definite, first.corrects)
