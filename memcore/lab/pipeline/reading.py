"""Training the reader's adapter on data/training/questions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memcore.inference import hub, reader, training
from memcore.lab.judge import histories
from memcore.lab.pipeline import lora
from memcore.lab.progress import loss_bar
from memcore.language.english.questions import READER_PROMPT

FOLDER = histories.FOLDER / "questions"
LEARNING_RATE, BATCH = 8e-4, 8
NO_ANSWER = "-"
ADAPTED = r"(decoder\..*\.(q|v|o|wo))|(encoder\.block\.(8|9|10|11)\..*\.(q|k|v|o|wo))"
"""The decoder and the top third of the encoder, which halves the cost of training."""
RANK = 8


def examples() -> Iterator[tuple[str, str]]:
    """Each prompt, with its answer."""
    for file in sorted(FOLDER.glob("*.txt")):
        for block in file.read_text(encoding="utf-8").strip().split("\n\n"):
            lines = block.splitlines()
            context = " ".join(line for line in lines if not line.startswith("? "))
            for question, _, answer in (line[2:].rpartition(" | ") for line in lines if line.startswith("? ")):
                prompt = READER_PROMPT.format(context=context, question=question)
                yield prompt, reader.REFUSAL if answer == NO_ANSWER else answer


def train(checkpoint: Path) -> bytes:
    import torch
    from transformers import AutoModelForSeq2SeqLM

    from memcore.inference import library

    torch.manual_seed(0)
    tokenizer, model = library.load(AutoModelForSeq2SeqLM, hub.locate(reader.BASE))
    model.config.tie_word_embeddings = False  # the loaded weights are not tied, and peft warns if this says they are
    adapted = lora.attach(model, r=RANK, lora_alpha=reader.LORA_SCALE * RANK, target_modules=ADAPTED)
    adapted.eval()  # no dropout, which is slow and does nothing in a single epoch
    prompts, answers = zip(*examples(), strict=True)

    def loss_of(rows: list[int]) -> Any:
        inputs = tokenizer([prompts[row] for row in rows], padding=True, return_tensors="pt").to(model.device)
        wanted = tokenizer([answers[row] for row in rows], padding=True, return_tensors="pt").to(model.device)
        labels = wanted.input_ids.masked_fill(wanted.attention_mask == 0, -100)
        return adapted(**inputs, labels=labels, use_cache=False).loss

    lengths = [len(ids) for ids in tokenizer(list(prompts)).input_ids]
    parameters = [each for each in adapted.parameters() if each.requires_grad]
    with loss_bar(f"reader, {len(prompts):,} questions") as report:
        batches = training.shuffled_batches(lengths, epochs=1, size=BATCH)
        training.optimise(parameters, batches, loss_of, LEARNING_RATE, checkpoint, report)
    return lora.save(adapted)
