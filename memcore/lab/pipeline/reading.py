"""Training the reader's adapter on data/training/questions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memcore.inference import hub, lora, reader, training
from memcore.lab.judge import histories
from memcore.lab.progress import loss_bar
from memcore.language.english.questions import READER_PROMPT

FOLDER = histories.FOLDER / "questions"
LEARNING_RATE, BATCH = 8e-4, 8
NO_ANSWER = "-"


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

    torch.manual_seed(0)
    tokenizer, model = reader.load(hub.locate(reader.BASE))
    adapted = reader.with_adapter(model).eval()  # no dropout, which is slow and does nothing in a single epoch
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
