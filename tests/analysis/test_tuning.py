"""Training, on a tiny model with random weights, and tuning from a team's labels."""

from dataclasses import replace

import pytest
import torch
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from memcore import MemLensError
from memcore.analysis.audit import tuning
from memcore.analysis.audit.examples import History, LabelledMemory
from memcore.inference import hub, training, weights
from memcore.inference.adapters import Adapter
from memcore.lab.judge import histories
from memcore.services import judges
from memcore.services.workspace import open_trace
from tests.helpers import label, memlens, rows, write_lines

LABELS = {"yes": "entailment", "no": "contradiction"}
PETS = ["goat", "heron", "otter", "ferret", "donkey", "parrot", "lizard", "pony", "rabbit", "goose", "newt"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    real, folder = hub.locate(weights.ENGLISH_BASE), tmp_path_factory.mktemp("tiny")
    sizes = {"hidden_size": 16, "pooler_hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = AutoConfig.from_pretrained(real, num_hidden_layers=6, initializer_range=0.3, dtype="float32", **sizes)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(real).save_pretrained(folder)
    return str(folder)


def lessons():
    return [training.Example((f"I have a {pet}.", f"{word} {word}"), [word]) for pet in PETS * 3 for word in LABELS]


@pytest.mark.usefixtures("own_models")
def test_an_adapter_learns_and_leaves_others_alone(tiny):
    untrained, pairs = Adapter(tiny, LABELS), [("I have a cat.", "yes yes"), ("I have a cat.", "no no")]
    before = untrained.classify(pairs)
    yes, no = training.train(untrained, lessons(), learning_rate=0.02, epochs=12).classify(pairs)
    assert yes["yes"] > 0.8 and no["no"] > 0.8
    assert untrained.classify(pairs) == before


@pytest.mark.slow
def test_training_resumes_from_its_checkpoint(tiny, tmp_path):
    def train(**options):
        return training.train(Adapter(tiny, LABELS), lessons(), learning_rate=0.01, epochs=6, **options)

    def stop(share, loss):
        if share > 0.9:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(checkpoint=tmp_path / "state", progress=stop)
    shares = []
    assert train(checkpoint=tmp_path / "state", progress=lambda share, _: shares.append(share)) == train()
    assert shares[0] > 0.8


def test_the_shipped_adapters_are_trained_calibrated_and_small():
    shipped = weights.shipped()
    sizes = [len(adapter.weights) for adapter in shipped.adapters.values()]
    assert all(sizes) and sum(sizes) <= 20e6 and shipped.calibration.keys() == shipped.adapters.keys()


def test_the_training_data_can_be_read():
    every = [*histories.read_folder(histories.FOLDER), *histories.read_folder(histories.HARD)]
    assert len({each.history.name for each in every}) == len(every)
    assert {each.language for each in every if each.is_kept_aside} >= {"en", "es", "de", "zh"}
    assert all(0 <= a < b <= len(m.text) for each in every for m in each.history.memories for a, b in m.words)


def counted(name, sound, faulty):
    return History(name, [], [LabelledMemory("", "supported")] * sound + [LabelledMemory("", "false")] * faulty)


def test_too_few_labels_say_how_many_are_needed():
    with pytest.raises(MemLensError, match=r"Still to label: 28 more correct, 17 more faulty, 1 more conversation\."):
        tuning.split([counted("a", 10, 3), counted("b", 2, 0)])


def test_no_conversation_is_on_both_sides():
    used, aside = tuning.split([counted(name, 9, 4) for name in "aabcdef"])
    assert used and aside and {each.name for each in used}.isdisjoint(each.name for each in aside)
    with pytest.raises(MemLensError, match="in one conversation"):
        tuning.split([counted("a", 30, 25), counted("b", 10, 0), counted("c", 10, 0)])


def label_a_user(workspace, folder, name):
    """Each pet that they have is labelled correct, and each that they lack a hallucination."""
    said = [{"role": "user", "content": f"{name} here. I have a {pet}."} for pet in PETS]
    texts = [f"Has a {pet}" for pet in PETS] + [f"Sold a {pet}" for pet in PETS[:6]]
    results = [{"id": str(number), "memory": text, "event": "ADD"} for number, text in enumerate(texts)]
    log = write_lines(folder / f"{name}.jsonl", {"user_id": name, "messages": said, "result": {"results": results}})
    [run] = workspace.import_files(log)
    trace = open_trace(workspace, run.id)
    for unit in workspace.units(run.id):
        label(trace, "Ada", f"unit:{unit.id}", "correct" if "Has" in unit.text else "hallucination")
    return run.id


@pytest.mark.slow
def test_tuning_adopting_and_auditing(tiny, workspace, tmp_path, monkeypatch):
    def run(*words):
        done = memlens(*words, "--db", workspace.path)
        return done.stderr if done.returncode else rows(done)

    adapters = {name: replace(adapter, base=tiny) for name, adapter in weights.UNTRAINED.items()}
    small = replace(weights.shipped(), adapters=adapters)
    monkeypatch.setattr(weights, "shipped", lambda: small)
    first = label_a_user(workspace, tmp_path, "Ann")
    assert "29 more correct, 14 more faulty, 2 more conversations" in run("tune")

    for name in ("Bo", "Cy", "Di"):
        label_a_user(workspace, tmp_path, name)
    [judge] = run("tune")
    trial = judge["trial"]
    assert (judge["name"], judge["adopted"], trial["trained_on"] + trial["new"]["memories"]) == ("tuned-1", False, 68)
    assert "has not been adopted" in run("audit", "--judge", "tuned-1")

    assert run("tune", "--adopt", "tuned-1")[0]["adopted"]
    stored = judges.Judges(workspace).weights("tuned-1")
    assert stored.version == judge["version"] and stored.adapters["support"] != adapters["support"]
    [audited] = run("audit", "--judge", "tuned-1", "--run", first)
    assert not audited["audited"] and {score.judge for score in workspace.scores(first)} == {"tuned-1"}
    assert 'no tuned judge "tuned-2"' in run("tune", "--adopt", "tuned-2")
