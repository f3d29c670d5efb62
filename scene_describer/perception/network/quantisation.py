"""Makes a transformer's linear layers and attention scores 8-bit, in the form that OpenVINO recognises."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from scene_describer.perception.network.dinov2 import Attention, by_head, joined

_LEVELS = 255
_SIGNED_LEVELS = 127
_HEADROOM = 1.3  # Times the range seen in calibration, since other images reach further.


class _QuantisedLinear(nn.Module):
    """A few input channels dwarf the rest, so each gets a step of its own (Xiao et al. 2023)."""

    def __init__(self, layer: nn.Linear, inputs: Tensor) -> None:
        super().__init__()
        mean = inputs.mean(dim=0)
        # A channel that the examples leave quiet may wake, so each gets a little of the usual range too.
        below, above = (
            _HEADROOM * (reach + 0.1 * reach.median()).abs() for reach in (inputs - mean).aminmax(dim=0)
        )
        spans = below + above + 1e-6
        steps = (spans / (layer.weight.abs().amax(dim=0) + 1e-8)).sqrt()
        steps *= (spans / steps).max() / _LEVELS
        self.gain, self.shift = 1 / steps, _LEVELS * below / spans - mean / steps
        self.weight = layer.weight * steps
        self.weight_steps = self.weight.abs().amax(dim=1) / _SIGNED_LEVELS + 1e-12
        self.zeros = torch.zeros(layer.out_features, dtype=torch.int32)
        # The bias takes up the shift, and the mean effect of rounding the weights.
        self.bias = layer.forward(mean) - self._rounded_weight() @ (mean * self.gain + self.shift)

    def forward(self, inputs: Tensor) -> Tensor:
        levels = torch.fake_quantize_per_tensor_affine(inputs * self.gain + self.shift, 1.0, 0, 0, _LEVELS)
        return functional.linear(levels, self._rounded_weight(), self.bias)

    def _rounded_weight(self) -> Tensor:
        return torch.fake_quantize_per_channel_affine(
            self.weight, self.weight_steps, self.zeros, 0, -_SIGNED_LEVELS, _SIGNED_LEVELS
        )


class _QuantisedAttention(nn.Module):
    """Only the scores are 8-bit: most of the shares that they give are smaller than one step."""

    def __init__(self, query: Tensor, key: Tensor) -> None:
        super().__init__()
        # The softmax is blind to a shift of all keys, and the product to a gain that the queries undo.
        self.key_centre = (key.amin(dim=(0, 1)) + key.amax(dim=(0, 1))) / 2
        query_reach, key_reach = (
            _HEADROOM * part.abs().amax(dim=(0, 1), keepdim=True) + 1e-6
            for part in (query, key - self.key_centre)
        )
        # All channels of a head must share one step of the score, which the widest product sets.
        products = by_head(query_reach * key_reach)
        widest = products.amax(dim=-1, keepdim=True)
        levels = _SIGNED_LEVELS * joined(products / widest).sqrt()
        self.query_gain, self.key_gain = levels / query_reach, levels / key_reach
        self.score_step = widest / (_SIGNED_LEVELS**2 * products.shape[-1] ** 0.5)

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        query, key = (
            by_head(torch.fake_quantize_per_tensor_affine(levels, 1.0, 0, -128, 127))
            for levels in (query * self.query_gain, (key - self.key_centre) * self.key_gain)
        )
        return joined((query @ key.transpose(2, 3) * self.score_step).softmax(dim=-1) @ by_head(value))


class _CompressedLinear(nn.Module):
    weight: Tensor

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.steps = layer.weight.abs().amax(dim=1, keepdim=True) / _SIGNED_LEVELS + 1e-12
        self.register_buffer("weight", (layer.weight / self.steps).round().to(torch.int8))
        self.bias = layer.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, self.weight.float() * self.steps, self.bias)


@torch.no_grad()
def compress_weights(network: nn.Module) -> None:
    """Only the linear layers' weights become 8-bit. That saves memory where 8-bit products save no time."""
    _replace(
        network, {one: _CompressedLinear(one) for one in network.modules() if isinstance(one, nn.Linear)}
    )


@torch.no_grad()
def quantise(network: nn.Module, examples: Tensor) -> None:
    """Replaces every linear layer and attention, with ranges taken from what the `examples` make it see."""
    replacements: dict[nn.Module, nn.Module] = {}

    def calibrate(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        if isinstance(layer, nn.Linear):
            replacements[layer] = _QuantisedLinear(layer, inputs[0].flatten(0, -2))
        else:
            replacements[layer] = _QuantisedAttention(*inputs[:2])

    for layer in network.modules():
        if isinstance(layer, nn.Linear | Attention):
            layer.register_forward_pre_hook(calibrate)
    network(examples)
    _replace(network, replacements)


def _replace(network: nn.Module, replacements: dict[nn.Module, nn.Module]) -> None:
    for parent in list(network.modules()):
        for name, layer in parent.named_children():
            setattr(parent, name, replacements.get(layer, layer))
