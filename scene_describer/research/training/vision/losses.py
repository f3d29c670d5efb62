"""What the heads are trained to minimise. Every tensor is (batch, cells, ...)."""

import torch
from torch import Tensor
from torch.nn import functional

from scene_describer.perception.network.channels import (
    ELEVATION,
    EMBEDDING,
    LOG_SIZE,
    MEMBER_RADIUS,
    OFFSET,
    SEED,
    TIGHTNESS,
)
from scene_describer.research.training.vision.annotation import UNLABELLED

_SEEDS = 32


def class_loss(logits: Tensor, classes: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy, plus a Dice term that makes a rare class matter as much as a wall."""
    labelled = classes != UNLABELLED
    logits, classes = logits[labelled].float(), classes[labelled].long()
    log_probabilities = logits.log_softmax(dim=1)
    entropy = functional.nll_loss(log_probabilities, classes, weights)
    probabilities = log_probabilities.exp()
    sizes = torch.bincount(classes, minlength=len(weights))
    right = torch.zeros_like(weights).index_add(0, classes, probabilities.gather(1, classes[:, None])[:, 0])
    overlap = (2 * right + 1) / (probabilities.sum(dim=0) + sizes + 1)
    return entropy + (1 - overlap[sizes > 0]).mean()


def partial_loss(logits: Tensor, cues: Tensor, targets: dict[str, Tensor]) -> Tensor:
    """Any of a cell's `allowed` classes will do. Its object is known, but not that object's box."""
    logits, allowed = logits.float(), targets["allowed"]
    misfit = logits.logsumexp(dim=2) - logits.masked_fill(~allowed, -torch.inf).logsumexp(dim=2)
    return misfit.mean() + _grouping_loss(cues.float(), targets, torch.ones_like(allowed[..., 0]))


def instance_loss(cues: Tensor, targets: dict[str, Tensor]) -> Tensor:
    cues, weights = cues.float(), _cell_weights(targets["instances"].long())
    # An error counts in proportion to the object: 20 cm is little to a bed and everything to a cup.
    scale = targets["log_sizes"][..., :1].float().exp() + 0.4
    misses = ((cues[..., OFFSET] - targets["offsets"].clamp(-3, 3)).abs() / scale).sum(dim=2)
    misses = misses + 0.3 * (cues[..., LOG_SIZE] - targets["log_sizes"]).abs().sum(dim=2)
    boxes = (misses * weights).sum() / (weights.sum() + 1e-6)
    elevations = targets["elevations"].float()
    floor = ((cues[..., ELEVATION] - elevations.nan_to_num()).abs() * elevations.isfinite()).mean()
    return _grouping_loss(cues, targets, targets["classes"] != UNLABELLED) + boxes + 0.5 * floor


def _cell_weights(instances: Tensor) -> Tensor:
    sizes = torch.zeros(len(instances), int(instances.max()) + 1, device=instances.device)
    sizes.scatter_add_(1, instances, torch.ones_like(instances, dtype=sizes.dtype))
    return (instances > 0) * sizes.gather(1, instances) ** -0.6


def _grouping_loss(cues: Tensor, targets: dict[str, Tensor], known: Tensor) -> Tensor:
    """Grows objects from seed cells, as the parser does, and scores them against the true ones."""
    instances, known = targets["instances"].long(), known[:, None]
    seeds = torch.multinomial(_cell_weights(instances) + 1e-12, _SEEDS, replacement=True)
    rows = torch.arange(len(cues), device=cues.device)[:, None]

    centers, embeddings = targets["points"] + cues[..., OFFSET], cues[..., EMBEDDING]
    tightness = cues[rows, seeds, TIGHTNESS].clamp(-3, 4).exp()[..., None]
    distances = tightness * _squared_distances(centers[rows, seeds].detach(), centers.detach())
    logits = 2 * (
        MEMBER_RADIUS - (distances + _squared_distances(embeddings[rows, seeds], embeddings) + 1e-4).sqrt()
    )
    truth = instances[rows, seeds][..., None] == instances[:, None]
    grown = logits.sigmoid() * known
    shared = (grown * truth).sum(dim=2)
    iou = shared / (grown.sum(dim=2) + truth.sum(dim=2) - shared + 1e-3)
    entropy = (
        functional.binary_cross_entropy_with_logits(logits, truth.float(), reduction="none") * known
    ).mean(dim=2)
    quality = functional.binary_cross_entropy_with_logits(
        cues[rows, seeds, SEED], iou.detach(), reduction="none"
    )
    return ((1 - iou + 2 * entropy + 0.3 * quality) * (instances[rows, seeds] > 0)).mean()


def _squared_distances(some: Tensor, others: Tensor) -> Tensor:
    squares = some.square().sum(dim=2)[..., None] + others.square().sum(dim=2)[:, None]
    return (squares - 2 * some @ others.mT).clamp(min=0)
