"""DINOv2's forward pass, which unlike the `transformers` one imports at once and converts cleanly."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from scene_describer.core.errors import InputError
from scene_describer.perception.network.channels import PATCH, TOKEN_WIDTH

_HEADS = 6
_DEPTH = 12


class Attention(nn.Module):
    """A module of its own, so that it can be quantised. Tensors are (batch, tokens, channels)."""

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        return joined(functional.scaled_dot_product_attention(by_head(query), by_head(key), by_head(value)))


def by_head(tokens: Tensor) -> Tensor:
    """(batch, heads, tokens, channels of a head)"""
    return tokens.unflatten(-1, (_HEADS, -1)).transpose(1, 2)


def joined(heads: Tensor) -> Tensor:
    return heads.transpose(1, 2).flatten(2)


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(TOKEN_WIDTH, eps=1e-6)
        self.query, self.key, self.value = (nn.Linear(TOKEN_WIDTH, TOKEN_WIDTH) for _ in range(3))
        self.attend = Attention()
        self.mix = nn.Linear(TOKEN_WIDTH, TOKEN_WIDTH)
        self.norm2 = nn.LayerNorm(TOKEN_WIDTH, eps=1e-6)
        self.expand = nn.Linear(TOKEN_WIDTH, 4 * TOKEN_WIDTH)
        self.contract = nn.Linear(4 * TOKEN_WIDTH, TOKEN_WIDTH)

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.norm1(tokens)
        tokens = tokens + self.mix(self.attend(self.query(normed), self.key(normed), self.value(normed)))
        return tokens + self.contract(functional.gelu(self.expand(self.norm2(tokens))))


class Dinov2(nn.Module):
    """Takes (batch, height, width, 3) uint8 RGB of one size, in whole patches."""

    positions: Tensor
    class_token: Tensor

    def __init__(self, weights_file: Path, patches: tuple[int, int], layers: tuple[int, ...]) -> None:
        super().__init__()
        self.patches, self.layers = patches, layers
        self.embed = nn.Conv2d(3, TOKEN_WIDTH, PATCH, stride=PATCH)
        self.blocks = nn.ModuleList(_Block() for _ in range(_DEPTH))
        self.norm = nn.LayerNorm(TOKEN_WIDTH, eps=1e-6)
        try:
            weights = {name: values.float() for name, values in load_file(weights_file).items()}
            self.load_state_dict(_folded(weights))
        except (SafetensorError, KeyError, RuntimeError) as error:
            raise InputError(f"{weights_file} does not hold the weights of facebook/dinov2-small") from error
        positions = weights["embeddings.position_embeddings"]
        square = positions[:, 1:].unflatten(1, (37, 37)).permute(0, 3, 1, 2)
        self.register_buffer("positions", functional.interpolate(square, patches, mode="bicubic"))
        self.register_buffer("class_token", weights["embeddings.cls_token"] + positions[:, :1])
        self.requires_grad_(False).eval()

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """The chosen layers' patch tokens as (batch, rows, columns, channels), and the class token."""
        patches = self.embed(image.permute(0, 3, 1, 2).float() - 128) + self.positions
        tokens = torch.cat(
            [self.class_token.expand(image.shape[0], -1, -1), patches.flatten(2).transpose(1, 2)], dim=1
        )
        taken = []
        for depth, block in enumerate(self.blocks, start=1):
            tokens = block(tokens)
            if depth in self.layers:
                taken.append(self.norm(tokens))
        return torch.cat(taken, dim=-1)[:, 1:].unflatten(1, self.patches), taken[-1][:, 0]


def _folded(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The published weights, with the colour normalisation and layer scales folded into their layers."""
    mean = 255 * torch.tensor([0.485, 0.456, 0.406])[:, None, None] - 128
    spread = 255 * torch.tensor([0.229, 0.224, 0.225])[:, None, None]
    kernel = weights["embeddings.patch_embeddings.projection.weight"] / spread
    folded = {
        "embed.weight": kernel,
        "embed.bias": weights["embeddings.patch_embeddings.projection.bias"] - (kernel * mean).sum((1, 2, 3)),
        "norm.weight": weights["layernorm.weight"],
        "norm.bias": weights["layernorm.bias"],
    }
    for depth in range(_DEPTH):
        source = f"encoder.layer.{depth}."
        for kind in ("weight", "bias"):
            scales = [weights[f"{source}layer_scale{number}.lambda1"] for number in (1, 2)]
            if kind == "weight":
                scales = [scale[:, None] for scale in scales]
            layers = {
                "norm1": weights[f"{source}norm1.{kind}"],
                **{
                    part: weights[f"{source}attention.attention.{part}.{kind}"]
                    for part in ("query", "key", "value")
                },
                "mix": weights[f"{source}attention.output.dense.{kind}"] * scales[0],
                "norm2": weights[f"{source}norm2.{kind}"],
                "expand": weights[f"{source}mlp.fc1.{kind}"],
                "contract": weights[f"{source}mlp.fc2.{kind}"] * scales[1],
            }
            folded |= {f"blocks.{depth}.{name}.{kind}": values for name, values in layers.items()}
    return folded
