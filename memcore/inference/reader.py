"""The model that reads a few units and writes the answer to a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from memcore.inference import lora, models, weights

BASE = "google/flan-t5-base"
WEIGHTS = weights.FOLDER / "reader.safetensors"
ADAPTED = r"(decoder\..*\.(q|v|o|wo))|(encoder\.block\.(8|9|10|11)\..*\.(q|k|v|o|wo))"
"""The decoder and the top third of the encoder, which halves the cost of training."""
RANK = 8
REFUSAL = "None"
"""What the adapter was trained to write if the units hold no answer. It is a single token."""


class Written(NamedTuple):
    text: str
    doubt: float
    """The probability that the model would have refused to answer. It is 0 for a model without our adapter."""


@dataclass(frozen=True)
class Reader:
    name: str
    adapted: bool = True
    """Whether to use our adapter, if the model is the one that it was trained for."""

    def complete(self, prompts: Sequence[str], max_tokens: int) -> list[Written]:
        """Completes the prompts in batches, since generating a token costs nearly the same for a batch as for one."""
        is_adapted = self.adapted and self.name == BASE
        written: dict[str, Written] = {}
        for batch in models.batches(sorted(prompts, key=len)):
            with models.using(_load_adapted if is_adapted else load, self.name) as (tokenizer, model):
                inputs = tokenizer(
                    batch, padding=True, truncation=True, max_length=models.MAX_INPUT_TOKENS, return_tensors="pt"
                )
                refusal = tokenizer(REFUSAL, add_special_tokens=False).input_ids if is_adapted else None
                output = model.generate(
                    **inputs.to(model.device),
                    max_new_tokens=max_tokens,
                    do_sample=False,
                    begin_suppress_tokens=refusal,
                    output_logits=True,
                    return_dict_in_generate=True,
                )
                texts = tokenizer.batch_decode(output.sequences, skip_special_tokens=True)
                doubts = output.logits[0].float().softmax(-1)[:, refusal or []].sum(-1).tolist()
            written.update(zip(batch, map(Written, map(str.strip, texts), doubts), strict=True))
        return [written[prompt] for prompt in prompts]

    def likelihoods(self, prompt: str, texts: Sequence[str], max_tokens: int) -> list[float]:
        """The log probability that the model, with no adapter, would answer the prompt with the start of each text."""
        with models.using(load, self.name) as (tokenizer, model):
            inputs = tokenizer([prompt], truncation=True, max_length=models.MAX_INPUT_TOKENS, return_tensors="pt")
            wanted = tokenizer(list(texts), padding=True, truncation=True, max_length=max_tokens, return_tensors="pt")
            tokens, mask = wanted.input_ids.to(model.device), wanted.attention_mask.to(model.device)
            encoded = model.encoder(**inputs.to(model.device)).last_hidden_state.expand(len(texts), -1, -1)
            logits = model(encoder_outputs=(encoded,), labels=tokens, use_cache=False).logits
            each = logits.float().log_softmax(-1).gather(2, tokens[..., None])[..., 0]
            return list((each * mask).sum(1).tolist())


def load(folder: str) -> Any:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    model = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=models.fastest_float())
    return AutoTokenizer.from_pretrained(folder), model.to(models.device())


def with_adapter(model: Any) -> Any:
    model.config.tie_word_embeddings = False  # the loaded weights are not tied, and peft warns if this says they are
    return lora.attach(model, r=RANK, lora_alpha=2 * RANK, target_modules=ADAPTED)


def _load_adapted(folder: str) -> Any:
    tokenizer, model = load(folder)
    return tokenizer, lora.merge(with_adapter(model), WEIGHTS)
