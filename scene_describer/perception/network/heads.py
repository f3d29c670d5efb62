"""The trained heads: classes and object cues for every cell, from the backbone's tokens and the geometry."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from scene_describer.core.errors import InputError
from scene_describer.perception.model_files import load_arrays, save_arrays
from scene_describer.perception.network.channels import (
    GEOMETRY_CHANNELS,
    INSTANCE_CHANNELS,
    LAYERS,
    TOKEN_WIDTH,
)
from scene_describer.perception.network.dinov2 import Dinov2

_WIDTH = 288
_DROPOUT = 0.15


def _convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, dilation * (kernel // 2), dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Context(nn.Module):
    """Mixes in the neighbourhood."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.near = nn.Sequential(
            _convolution(width, width // 3, 1),
            _convolution(width // 3, width // 3, dilation=dilation),
            nn.Conv2d(width // 3, width, 1),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.near(features)


class Heads(nn.Module):
    """Tensors come and go channels last. The output has half the geometry's rows and columns."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.detail = nn.Sequential(_convolution(GEOMETRY_CHANNELS, 32, stride=2), _convolution(32, 32))
        self.shape = nn.Sequential(_convolution(32, 64, stride=2), nn.Conv2d(64, _WIDTH, 1))
        self.look = nn.Sequential(nn.Dropout2d(_DROPOUT), nn.Conv2d(len(LAYERS) * TOKEN_WIDTH, _WIDTH, 1))
        self.scene = nn.Sequential(nn.Dropout(0.3), nn.Linear(TOKEN_WIDTH, _WIDTH))
        self.trunk = nn.Sequential(
            nn.BatchNorm2d(_WIDTH),
            nn.GELU(),
            *(_Context(_WIDTH, dilation) for dilation in (1, 2, 4)),
            nn.BatchNorm2d(_WIDTH),
            nn.ReLU(inplace=True),
            nn.Dropout2d(_DROPOUT),
        )
        self.coarse_classes = nn.Conv2d(_WIDTH, classes, 1)
        self.narrow = nn.Conv2d(_WIDTH, 64, 1)
        self.refine = _convolution(64 + 32, 64)
        self.fine_classes = nn.Conv2d(64, classes, 1)
        self.instances = nn.Conv2d(64, INSTANCE_CHANNELS, 1)

    def forward(self, tokens: Tensor, image_vector: Tensor, geometry: Tensor) -> tuple[Tensor, Tensor]:
        detail = self.detail(geometry.permute(0, 3, 1, 2))
        look, shape = self.look(tokens.permute(0, 3, 1, 2)), self.shape(detail)
        if look.shape != shape.shape:
            look = functional.interpolate(look, shape.shape[2:], mode="bicubic")
        trunk = self.trunk(look + shape + self.scene(image_vector)[..., None, None])
        fine = self.refine(torch.cat([_doubled(self.narrow(trunk)), detail], dim=1))
        classes = _doubled(self.coarse_classes(trunk)) + self.fine_classes(fine)
        return classes.permute(0, 2, 3, 1), self.instances(fine).permute(0, 2, 3, 1)


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


class WholeNetwork(nn.Module):
    def __init__(self, backbone_weights: Path, head_weights: Path, grid: tuple[int, int]) -> None:
        super().__init__()
        self.backbone = Dinov2(backbone_weights, grid, LAYERS)
        self.heads = load_heads(head_weights)
        self.eval()

    def forward(self, image: Tensor, geometry: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        tokens, image_vector = self.backbone(image)
        logits, cues = self.heads(tokens, image_vector, geometry)
        return (
            logits.flatten(1, 2).softmax(dim=-1),
            cues.flatten(1, 2),
            tokens[..., -TOKEN_WIDTH:],
            image_vector,
        )


def save_heads(heads: Heads, path: Path) -> None:
    weights = {name: values.contiguous().numpy() for name, values in heads.state_dict().items()}
    save_arrays(
        {name: values.astype("float16") if values.ndim > 1 else values for name, values in weights.items()},
        path,
    )


def load_heads(path: Path) -> Heads:
    weights = {name: torch.from_numpy(values) for name, values in load_arrays(path)[0].items()}
    try:
        heads = Heads(len(weights["fine_classes.bias"]))
        heads.load_state_dict(weights)
    except (KeyError, RuntimeError) as error:
        raise InputError(f"{path} does not hold the parser's heads; run `train vision` again") from error
    return heads.eval()
