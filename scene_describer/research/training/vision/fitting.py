"""Fits a small classifier."""

import numpy as np
import torch
from torch.nn import functional

from scene_describer.core.arrays import Array
from scene_describer.perception.classifier import Classifier


def fit_classifier(
    features: Array,
    targets: Array,
    classes: int,
    penalty: float,
    hidden: int = 0,
    weights: Array | None = None,
    scale: Array | None = None,
) -> Classifier:
    """Minimises the summed cross-entropy plus `penalty` times half the squared weights.

    Features are divided by `scale`, by default their spread. A class without examples is merely unlikely.
    """
    mean = features.mean(axis=0) if len(features) else np.zeros(features.shape[1])
    if scale is None:
        scale = features.std(axis=0) + 1e-3 if len(features) else np.ones(features.shape[1])
    inputs = torch.tensor((features - mean) / scale, dtype=torch.float32)
    labels = torch.tensor(targets, dtype=torch.long)
    importance = torch.tensor(np.ones(len(features)) if weights is None else weights, dtype=torch.float32)
    generator, width = torch.Generator().manual_seed(0), features.shape[1]
    first = (torch.randn(width, hidden, generator=generator) / width**0.5).requires_grad_()
    second = (torch.randn(width + hidden, classes, generator=generator) * 0.01).requires_grad_()
    first_bias, bias = torch.zeros(hidden, requires_grad=True), torch.zeros(classes, requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [first, first_bias, second, bias], max_iter=150, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        logits = inputs @ second[:width] + (inputs @ first + first_bias).relu() @ second[width:] + bias
        misfit = functional.cross_entropy(logits, labels, reduction="none") @ importance
        size = penalty * (first.square().sum() + second.square().sum()) + 0.1 * bias.square().sum()
        total = (misfit + size / 2) / (len(labels) + 1)
        total.backward()
        return total

    optimiser.step(loss)
    hidden_weights, hidden_bias, output_weights, output_bias = (
        values.detach().numpy().astype(float) for values in (first, first_bias, second, bias)
    )
    hidden_weights /= scale[:, None]
    output_weights[:width] /= scale[:, None]
    return Classifier(
        hidden_weights,
        hidden_bias - mean @ hidden_weights,
        output_weights,
        output_bias - mean @ output_weights[:width],
    )
