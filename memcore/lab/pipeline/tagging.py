"""Training the tagger on the marked chats."""

import random
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memcore.inference import hub, tagger, training
from memcore.inference.tagger import SORTS, Sort
from memcore.lab.judge import histories
from memcore.lab.pipeline import lora
from memcore.lab.pipeline.chats import Chat
from memcore.lab.progress import loss_bar
from memcore.language import identify
from memcore.language.english import patterns

ADAPTED, RANK = ["query", "key", "value", "dense"], 32
LEARNING_RATE, EPOCHS = 2e-3, 3
FOREIGN_MESSAGES = 260
UNPUNCTUATED, JOINED = 0.1, 0.08
"""The shares of messages that are also shown without their stops and commas, and with another message after them."""
IGNORED = -100
SPLICED, SHORT = 1500, 60
ASIDES = [", ", ", ", ", ", " ", ". ", "! ", ", by the way, ", ", and ", ", anyway, "]
OWN_FACTS = {"state", "statement", "change"}
FIRST_SENTENCE = re.compile(r".+?[.:!] ")
STOP = re.compile(r"[.,?!](?=\s|$)")


class Lesson(NamedTuple):
    prompt: str
    parts: list[tuple[str, Sort]]
    """The message, cut where its marks are."""


def lessons(chat: Chat) -> Iterator[Lesson]:
    """Leaves out a message whose sort shows only in the user's earlier messages, which the tagger does not read."""
    was_role_play = False
    for before, message in zip([None, *chat.messages], chat.messages, strict=False):
        if not (marks := [mark for mark in chat.marks if mark.span.message == message.id]):
            continue
        prompt = before.text if before and before.role == "assistant" and before.session == message.session else ""
        sorts = {mark.sort for mark in marks}
        if prompt or not (sorts == {"pasted"} or (was_role_play and marks[0].sort == "role_play")):
            yield Lesson(prompt, [(message.text[mark.span.start : mark.span.end], mark.sort) for mark in marks])
        was_role_play = marks[-1].sort == "role_play"


def _foreign(shuffler: random.Random) -> list[Lesson]:
    """People's messages from the judge's histories in other languages."""
    written = (each for each in histories.read_folder(histories.FOLDER) if each.language != histories.ENGLISH)
    said = (message.text for each in written for message in each.history.messages if message.role == "user")
    foreign = [text[:160] for text in said if not identify.is_english(text) and "\n" not in text]
    return [Lesson("", [(text, "other_language")]) for text in shuffler.sample(foreign, FOREIGN_MESSAGES)]


def _variants(written: Sequence[Lesson], shuffler: random.Random) -> Iterator[Lesson]:
    """Unpunctuated and joined messages. Pasted text and role-play are not joined, as they absorb what follows."""
    plain = [each for each in written if all(sort not in ("pasted", "role_play") for _, sort in each.parts)]
    for prompt, parts in shuffler.sample(written, int(UNPUNCTUATED * len(written))):
        yield Lesson(prompt, [(STOP.sub("", text), sort) for text, sort in parts])
    for _ in range(int(JOINED * len(written))):
        first, second = shuffler.sample(plain, 2)
        text, sort = first.parts[-1]
        yield Lesson(first.prompt, [*first.parts[:-1], (text + shuffler.choice(" \n"), sort), *second.parts[:2]])


def _spliced(written: Sequence[Lesson], shuffler: random.Random) -> Iterator[Lesson]:
    """Joins a fact and a remark or request in one sentence. Without these, the tagger gives a sentence one sort."""
    opening = [each.parts[0] for each in written if not each.prompt and len(each.parts[0][0]) < SHORT]
    facts = [part for part in opening if part[1] in OWN_FACTS and patterns.OPENS_WITH_I.match(part[0])]
    others = [part for part in opening if part[1] in ("small_talk", "request", "question") and ":" not in part[0]]
    for _ in range(SPLICED):
        pair = [shuffler.choice(facts), shuffler.choice(others)]
        (first, first_sort), second = pair if shuffler.random() < 0.4 else pair[::-1]
        joint = shuffler.choice([", so ", ", ", " ", ". "] if first_sort in OWN_FACTS else ASIDES)
        stop, _, lead_in = joint.partition(" ")
        text = second[0].rstrip(". ") + shuffler.choice([".", "!", ""]) if second[1] in OWN_FACTS else second[0]
        yield Lesson("", [(f"{first.rstrip('.,?! ')}{stop} ", first_sort), (lead_in + text, second[1])])


def _framed(written: Sequence[Lesson], shuffler: random.Random) -> Iterator[Lesson]:
    """People's own facts, put after the opening of a pasted text or a role-play.

    The same facts also appear as the speaker's own, so the tagger must learn to go by the opening.
    """
    own = [each.parts for each in written if not each.prompt and len(each.parts) > 1]
    facts = ["".join(text for text, _ in parts) for parts in own if {sort for _, sort in parts} <= OWN_FACTS]
    for lesson in (each for each in written if not each.prompt):
        sorts = [sort for _, sort in lesson.parts]
        if "pasted" in sorts[1:] and sorts[sorts.index("pasted") - 1] in ("request", "question"):
            yield Lesson("", [*lesson.parts[: sorts.index("pasted")], (shuffler.choice(facts), "pasted")])
        elif sorts[0] == "role_play" and (opening := FIRST_SENTENCE.match(lesson.parts[0][0])):
            yield Lesson("", [(opening[0] + shuffler.choice(facts), "role_play")])
    yield from (Lesson("", parts) for parts in own if len(parts) > 2 and {sort for _, sort in parts[1:]} <= OWN_FACTS)


def _rows(lesson: Lesson, tokenizer: Any) -> Iterator[list[tuple[int, int, int]]]:
    """For each window of the message, each token's id, its sort, and whether a part starts at it."""
    ids, starts = tagger.tokenize(tokenizer, "".join(text for text, _ in lesson.parts))
    ends = [sum(len(text) for text, _ in lesson.parts[: n + 1]) for n in range(len(lesson.parts))]
    part_of = [bisect_right(ends, start) for start in starts]
    labels = (
        (SORTS.index(lesson.parts[part][1]), int(part != before))
        for before, part in zip([-1, *part_of], part_of, strict=False)
    )
    for window, first in tagger.windows(tokenizer, ids, lesson.prompt):
        yield [(id, *(next(labels) if first <= i < len(window) - 1 else (IGNORED, 0))) for i, id in enumerate(window)]


def train(chats: Sequence[Chat], checkpoint: Path) -> bytes:
    import torch
    from torch.nn import functional
    from torch.nn.utils.rnn import pad_sequence

    torch.manual_seed(0)
    shuffler = random.Random(0)
    tokenizer, model = _untrained(hub.locate(tagger.BASE))
    written = [lesson for chat in chats if not chat.is_kept_aside for lesson in lessons(chat)] + _foreign(shuffler)
    written += [*_variants(written, shuffler), *_spliced(written, shuffler), *_framed(written, shuffler)]
    rows = [torch.tensor(row) for lesson in written for row in _rows(lesson, tokenizer)]

    def loss_of(chosen: list[int]) -> Any:
        padded = pad_sequence([rows[row] for row in chosen], batch_first=True, padding_value=IGNORED)
        ids, sorts, breaks = padded.to(model.device).unbind(-1)
        marked = sorts != IGNORED
        logits = model(input_ids=ids.clamp(min=0), attention_mask=ids >= 0).logits[marked]
        sort_loss = functional.cross_entropy(logits[:, :-1], sorts[marked])
        return sort_loss + 2 * functional.binary_cross_entropy_with_logits(logits[:, -1], breaks[marked].float())

    parameters = [each for each in model.train().parameters() if each.requires_grad]
    with loss_bar(f"tagger, {len(written):,} messages") as report:
        batches = training.shuffled_batches([len(row) for row in rows], EPOCHS)
        training.optimise(parameters, batches, loss_of, LEARNING_RATE, checkpoint, report)
    return lora.save(model)


def _untrained(folder: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForTokenClassification

    from memcore.inference import library, models

    options = {"dtype": torch.float32, "num_labels": len(SORTS) + 1, "attention_probs_dropout_prob": 0.0}
    _, model = library.load(AutoModelForTokenClassification, folder, **options)
    adapted = lora.attach(model, task_type="TOKEN_CLS", r=RANK, lora_alpha=RANK, target_modules=ADAPTED)
    return models.open_checkpoint(folder).tokenizer(None), adapted
