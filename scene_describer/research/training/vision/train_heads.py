"""The training loop of the heads."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from scene_describer.core.arrays import Array
from scene_describer.perception.network.channels import TOKEN_WIDTH
from scene_describer.perception.network.heads import Heads
from scene_describer.perception.network.parser_network import NetworkOutput
from scene_describer.perception.network.runtime import has_bfloat16
from scene_describer.research.training.vision.annotation import UNLABELLED
from scene_describer.research.training.vision.losses import class_loss, instance_loss
from scene_describer.research.training.vision.views import Example

_BATCH = 8
_RATE = 3e-3
_MIN_STEPS = 20
_TARGETS = ("points", "classes", "instances", "offsets", "log_sizes", "elevations")


def train_heads(heads: Heads, examples: Sequence[Example], shown: int, device: str, title: str) -> Heads:
    """`shown` is how many examples the heads see in all."""
    steps = max(shown // _BATCH, _MIN_STEPS)
    heads.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    weights = _class_weights(examples, heads.fine_classes.out_channels).to(device)
    optimiser = torch.optim.AdamW(heads.parameters(), _RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps, pct_start=0.1)
    order = torch.cat([torch.randperm(len(examples)) for _ in range(steps * _BATCH // len(examples) + 1)])
    half = device == "cuda" or has_bfloat16()
    progress = trange(steps, desc=title, unit="step")
    for step in progress:
        batch = [examples[index] for index in order[step * _BATCH : (step + 1) * _BATCH]]
        with torch.autocast(device, torch.bfloat16, enabled=half):
            logits, cues = heads(*_inputs(batch, device, torch.bfloat16 if half else torch.float32))
        targets = {name: _stacked([getattr(each.view, name) for each in batch], device) for name in _TARGETS}
        loss = class_loss(logits.flatten(1, 2), targets["classes"], weights)
        loss = loss + instance_loss(cues.flatten(1, 2), targets)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(heads.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        progress.set_postfix(loss=f"{loss.item():.2f}", refresh=False)
    return heads.cpu().eval()


def predict(heads: Heads, example: Example) -> NetworkOutput:
    """What the parser's network would give."""
    with torch.inference_mode():
        logits, cues = heads(*_inputs([example], "cpu", torch.float32))
    return NetworkOutput(
        logits.softmax(dim=-1).flatten(0, 2).numpy(),
        cues.flatten(0, 2).numpy(),
        example.tokens[..., -TOKEN_WIDTH:].astype(np.float32),
        example.image_vector.astype(np.float32),
    )


def _inputs(batch: Sequence[Example], device: str, precision: torch.dtype) -> list[Tensor]:
    fields = zip(*((each.tokens, each.image_vector, each.view.geometry) for each in batch), strict=True)
    return [_stacked(field, device).to(precision) for field in fields]


def _stacked(arrays: Sequence[Array], device: str) -> Tensor:
    return torch.from_numpy(np.stack(arrays)).to(device)


def _class_weights(examples: Sequence[Example], classes: int) -> Tensor:
    counts = sum(np.bincount(each.view.classes, minlength=UNLABELLED + 1) for each in examples)
    return torch.tensor((np.asarray(counts)[:classes] + 2.0 * len(examples)) ** -0.25, dtype=torch.float32)
