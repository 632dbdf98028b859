"""Our forward passes give what transformers does, and a model that the user names runs in that library."""

import shutil

import numpy as np
import peft
import pytest
import torch
from safetensors.torch import load_file, save
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer

from memcore import Settings
from memcore.inference import hub, models, reader, weights
from memcore.inference.adapters import ENTAILMENT_LABELS, Adapter
from memcore.inference.networks.checkpoint import Checkpoint, read_adapter
from memcore.inference.networks.classifiers import MAX_PAIR_TOKENS, Base
from memcore.inference.networks.writing import Writer
from memcore.inference.reader import Reader

pytestmark = pytest.mark.usefixtures("own_models")

LONG = "The heron stood by the mill pond all through Tuesday, and nobody knew why. " * 30
TEXTS = ["I keep bees.", LONG, "Ünïcode, 数字 42 and an emoji 🐝", "No"]
SMALL_DEBERTA = {"hidden_size": 16, "pooler_hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
SMALL_T5 = {"d_model": 32, "d_ff": 64, "d_kv": 8, "num_heads": 4, "num_layers": 2, "num_decoder_layers": 2}


@pytest.fixture(autouse=True)
def exact(monkeypatch):
    monkeypatch.setenv("MEMLENS_FLOAT32", "1")


def shrunk(kind, name, folder, **sizes):
    """A model of the same design, with random weights."""
    torch.manual_seed(0)
    model = kind.from_config(AutoConfig.from_pretrained(hub.locate(name), dtype="float32", **sizes)).eval()
    model.save_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(hub.locate(name))
    tokenizer.save_pretrained(folder)
    return tokenizer, model


def under_another_name(name, tmp_path):
    return str(shutil.copytree(hub.locate(name), tmp_path / "mine"))


def test_the_embedder(tmp_path):
    name = Settings().embedder
    ours, theirs = (models.Embedder(each).embed(TEXTS) for each in (name, under_another_name(name, tmp_path)))
    assert np.allclose(ours, theirs, atol=1e-5)


def test_the_reranker(tmp_path):
    name = Settings().reranker
    ours = models.load_reranker(hub.locate(name))([("Who has bees?", text) for text in TEXTS])
    theirs = models.Reranker(under_another_name(name, tmp_path)).score("Who has bees?", TEXTS)
    assert ours == pytest.approx(theirs, abs=1e-3)


def test_the_classifier_and_its_adapters(tmp_path):
    kind, sizes = AutoModelForSequenceClassification, SMALL_DEBERTA | {"num_hidden_layers": 6, "initializer_range": 0.3}
    tokenizer, model = shrunk(kind, weights.ENGLISH_BASE, tmp_path, **sizes)
    pairs = [(text, "It swims.") for text in TEXTS]
    batch = tokenizer(pairs, padding=True, truncation=True, max_length=MAX_PAIR_TOKENS, return_tensors="pt")
    plain = Adapter(str(tmp_path), ENTAILMENT_LABELS).classify(pairs)
    assert np.allclose([list(odds.values()) for odds in plain], model(**batch).logits.softmax(-1).tolist(), atol=1e-4)

    base = Base(models.open_checkpoint(str(tmp_path)))
    apart, tensors = base.trainable(ENTAILMENT_LABELS, b"")
    with torch.no_grad():
        for each in tensors.values():
            each.normal_(std=0.2)
        merged = base.merged("changed", ENTAILMENT_LABELS, save(dict(tensors)))
        assert torch.allclose(merged(base.tokenize(pairs)), apart(base.tokenize(pairs)), atol=1e-4)


def test_the_reader_and_its_adapter(tmp_path):
    tokenizer, model = shrunk(AutoModelForSeq2SeqLM, reader.BASE, tmp_path, initializer_factor=2.0, **SMALL_T5)
    tensors = load_file(tmp_path / "model.safetensors")
    (tmp_path / "model.safetensors").write_bytes(save({"lm_head.weight": tensors["shared.weight"].clone()} | tensors))
    written = Reader(str(tmp_path)).complete(TEXTS, 6)
    checkpoint = Checkpoint.open(str(tmp_path), torch.float32, "cpu")
    assert [text.strip() for text, _ in Writer(checkpoint).complete(TEXTS, 6, "None")] == [w.text for w in written]

    config = peft.LoraConfig(r=4, lora_alpha=4 * reader.LORA_SCALE, target_modules=["q", "wo"], init_lora_weights=False)
    adapted = peft.get_peft_model(model, config).eval()
    adapted.save_pretrained(tmp_path / "adapter")
    lora = read_adapter(tmp_path / "adapter" / "adapter_model.safetensors")
    [ours] = Writer(checkpoint.adapted(lora, reader.LORA_SCALE)).likelihoods(LONG[:900], ["by the pond"], 10)
    labels = tokenizer("by the pond", return_tensors="pt").input_ids
    loss = adapted(**tokenizer(LONG[:900].strip(), return_tensors="pt"), labels=labels).loss
    assert ours == pytest.approx(-loss.item() * labels.numel(), rel=1e-4)
