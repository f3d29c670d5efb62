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
from scene_describer.research.training.vision.losses import class_loss, instance_loss, partial_loss
from scene_describer.research.training.vision.partial_views import PartialExample
from scene_describer.research.training.vision.views import Example

_BATCH = 8
RATE = 3e-3
_MIN_STEPS = 20
_TARGETS = ("points", "classes", "instances", "offsets", "log_sizes", "elevations")
_PARTIAL_BATCH, _PARTIAL_WEIGHT = 3, 0.4
_PARTIAL_TARGETS = ("points", "instances", "allowed")


def train_heads(
    heads: Heads,
    examples: Sequence[Example],
    shown: int,
    device: str,
    title: str,
    others: Sequence[PartialExample] = (),
    rate: float = RATE,
) -> Heads:
    """`shown` is how many of the `examples` the heads see in all. A few `others` join each batch."""
    steps = max(shown // _BATCH, _MIN_STEPS)
    heads.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    weights = _class_weights(examples, heads.fine_classes.out_channels).to(device)
    optimiser = torch.optim.AdamW(heads.parameters(), rate, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    order, other_order = _batches(len(examples), _BATCH, steps), _batches(len(others), _PARTIAL_BATCH, steps)
    half = device == "cuda" or has_bfloat16()
    progress = trange(steps, desc=title, unit="step")
    for step in progress:
        batch, extra = [examples[row] for row in order[step]], [others[row] for row in other_order[step]]
        inputs = _inputs([*batch, *extra], device, torch.bfloat16 if half else torch.float32)
        with torch.autocast(device, torch.bfloat16, enabled=half):
            logits, cues = (each.flatten(1, 2).split(_BATCH) for each in heads(*inputs))
        targets = _targets(batch, _TARGETS, device)
        loss = class_loss(logits[0], targets["classes"], weights) + instance_loss(cues[0], targets)
        if extra:
            targets = _targets(extra, _PARTIAL_TARGETS, device)
            loss = loss + _PARTIAL_WEIGHT * partial_loss(logits[1], cues[1], targets)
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


def halfway(earlier: Heads, later: Heads) -> Heads:
    """The mean of their weights, which does better than either if the later descend from the earlier."""
    first, second = earlier.state_dict(), later.state_dict()
    mean = Heads(later.fine_classes.out_channels)
    mean.load_state_dict({name: (first[name] + second[name]) / 2 for name in first})
    return mean.eval()


def _batches(count: int, size: int, steps: int) -> Tensor:
    """(steps, size): rows below `count`, each as often as the others."""
    if not count:
        return torch.zeros(steps, 0, dtype=torch.long)
    order = torch.cat([torch.randperm(count) for _ in range(steps * size // count + 1)])
    return order[: steps * size].reshape(steps, size)


def _targets(
    batch: Sequence[Example | PartialExample], names: Sequence[str], device: str
) -> dict[str, Tensor]:
    return {name: _stacked([getattr(each.view, name) for each in batch], device) for name in names}


def _inputs(batch: Sequence[Example | PartialExample], device: str, precision: torch.dtype) -> list[Tensor]:
    fields = zip(*((each.tokens, each.image_vector, each.view.geometry) for each in batch), strict=True)
    return [_stacked(field, device).to(precision) for field in fields]


def _stacked(arrays: Sequence[Array], device: str) -> Tensor:
    return torch.from_numpy(np.stack(arrays)).to(device)


def _class_weights(examples: Sequence[Example], classes: int) -> Tensor:
    counts = sum(np.bincount(each.view.classes, minlength=UNLABELLED + 1) for each in examples)
    return torch.tensor((np.asarray(counts)[:classes] + 2.0 * len(examples)) ** -0.25, dtype=torch.float32)
