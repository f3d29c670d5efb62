import pytest
import torch

from scene_describer.perception.network.dinov2 import Attention
from scene_describer.perception.network.quantisation import compress_weights, quantise


@pytest.mark.parametrize("seed", range(5))
def test_a_huge_channel_does_not_drown_the_others(seed):
    torch.manual_seed(seed)
    network = torch.nn.Sequential(torch.nn.Linear(64, 32)).requires_grad_(False)
    scales = torch.ones(64).index_fill(0, torch.tensor(seed), 300)
    network[0].weight /= scales
    examples, inputs = (torch.randn(2, 500, 64) + 2) * scales
    exact = network(inputs)
    quantise(network, examples)
    assert 0 < (network(inputs) - exact).norm() / exact.norm() < 0.03


@pytest.mark.parametrize("seed", range(5))
def test_compressed_weights_are_bytes_and_bear_a_huge_row(seed):
    torch.manual_seed(seed)
    network, inputs = torch.nn.Sequential(torch.nn.Linear(64, 32)).requires_grad_(False), torch.randn(50, 64)
    network[0].weight[seed] *= 300
    exact = network(inputs)
    compress_weights(network)
    assert network[0].weight.dtype == torch.int8
    assert ((network(inputs) - exact).norm(dim=0) / exact.norm(dim=0)).max() < 0.01


class SelfAttention(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.attend = Attention()

    def forward(self, inputs):
        return self.attend(*inputs)


@pytest.mark.parametrize("seed", range(5))
def test_attention_bears_offset_keys_and_uneven_channels(seed):
    torch.manual_seed(seed)
    network, (examples, inputs) = SelfAttention(), torch.randn(2, 3, 1, 300, 384)
    gains, offsets = (2 * torch.randn(384)).exp(), 20 * torch.randn(384)
    for query, key, _ in (examples, inputs):
        query *= gains
        key += offsets
        key /= gains
    exact = network(inputs)
    quantise(network, examples)
    assert 0 < (network(inputs) - exact).norm() / exact.norm() < 0.06
