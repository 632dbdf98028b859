import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from memcore.inference import hub, weights
from memcore.inference.networks import int8, kernels
from memcore.inference.networks.checkpoint import Checkpoint
from memcore.inference.networks.classifiers import Base

pytestmark = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx512_vnni"), reason="The processor lacks VNNI.")


@given(rows=st.integers(1, 70), seed=st.integers(0, 99), has_bias=st.booleans(), gelu=st.sampled_from([None, "tanh"]))
def test_a_layer_is_close_despite_an_outlier_and_each_row_is_its_own(rows, seed, has_bias, gelu):
    torch.manual_seed(seed)
    weight, inputs, bias = torch.randn(96, 128), torch.randn(rows, 128), torch.randn(96) if has_bias else None
    inputs[:, 5] += 50
    inputs[-1] = 0
    layer, exact = int8.linear(weight, bias, gelu), kernels.linear(weight, bias, gelu)(inputs)
    assert (layer(inputs) - exact).norm() <= 0.02 * exact.norm()
    assert torch.allclose(layer(inputs)[:1], layer(inputs[:1]), rtol=0.01, atol=0.5)


def test_the_judge_gives_nearly_the_same_logits():
    pairs = [("Ola: I sold my bees last May, and keep goats now.", f"Ola keeps {kept}.") for kept in ("bees", "goats")]
    adapter = weights.shipped().adapters["support"]

    def logits(precision):
        base = Base(Checkpoint.open(hub.locate(adapter.base), precision, "cpu"))
        return base.merged(adapter.key, adapter.labels.values(), adapter.weights)(base.tokenize(pairs))

    assert 0 < (logits(torch.int8) - logits(torch.float32)).abs().max() < 0.3
