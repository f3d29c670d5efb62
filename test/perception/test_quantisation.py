import pytest
import torch

from scene_describer.perception.quantisation import quantise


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
