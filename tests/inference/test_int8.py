import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from memcore.inference import hub, models, weights
from memcore.inference.networks import int8, kernels
from memcore.inference.networks.checkpoint import Checkpoint
from memcore.inference.networks.classifiers import Base

pytestmark = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx512_vnni"), reason="The processor lacks VNNI.")
FLOATS = sorted({torch.float32, models.fastest_float()}, key=str)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@given(rows=st.integers(1, 70), seed=st.integers(0, 99), has_bias=st.booleans(), gelu=st.sampled_from([None, "tanh"]))
def test_a_layer_is_close_despite_an_outlier_and_each_row_is_its_own(dtype, rows, seed, has_bias, gelu):
    torch.manual_seed(seed)
    weight, inputs, bias = torch.randn(96, 128), torch.randn(rows, 128), torch.randn(96) if has_bias else None
    inputs[:, 5] += 50
    inputs[-1] = 0
    exact = kernels.linear(weight, bias, gelu)(inputs)
    layer, inputs = int8.linear(weight, bias.to(dtype) if has_bias else None, gelu), inputs.to(dtype)
    assert (layer(inputs) - exact).norm() <= 0.02 * exact.norm()
    assert torch.allclose(layer(inputs)[:1], layer(inputs[:1]), rtol=0.01, atol=0.5)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_the_judge_gives_nearly_the_same_logits(dtype):
    pairs = [("Ola: I sold my bees last May, and keep goats now.", f"Ola keeps {kept}.") for kept in ("bees", "goats")]
    adapter = weights.shipped().adapters["support"]

    def logits(dtype, in_integers):
        base = Base(Checkpoint.open(hub.locate(adapter.base), dtype, "cpu", in_integers=in_integers))
        return base.merged(adapter.key, adapter.labels.values(), adapter.weights)(base.tokenize(pairs))

    assert 0 < (logits(dtype, True) - logits(torch.float32, False)).abs().max() < 0.3
