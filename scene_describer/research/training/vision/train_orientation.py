"""Learns to tell which way is up, from frames that are drawn again as any camera might have seen them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import nn
from tqdm import trange

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.geometry.gravity import candidate_ups
from scene_describer.geometry.roll import turn_matrix, turned_frame
from scene_describer.perception.orientation import VOTES, OrientationHead, patch_geometry, vote_scores
from scene_describer.perception.parser import VisualParser
from scene_describer.research.training.vision.augment import degrade
from scene_describer.research.training.vision.viewpoints import random_viewpoint

_PATCHES = 128  # Kept of each view; the head sees half of them at a time.
_STEEP = -np.sin(np.radians(55))  # The z of up, beyond which a view is shown twice as often.
_RIVALS = 48
_WRONG = np.cos(np.radians(20))  # A direction nearer to the truth is neither right nor wrong.
_MIN_MEASURED, _ATTEMPTS = 0.6, 4  # A view with less of the original's depth is drawn again.
_HIDDEN, _BATCH, _RATE, _GAIN = 96, 64, 3e-3, 4.0


@dataclass(frozen=True, eq=False)
class Example:
    tokens: Array
    normals: Array
    offsets: Array
    ups: Array
    """The true one, then wrong ones: those that the depth allows, and some at random."""


def orientation_examples(
    frame: Frame, up: Array, views: int, parser: VisualParser, random: np.random.Generator
) -> Iterator[Example]:
    """The first view is the whole frame, at one of its quarter turns."""
    turns = int(random.integers(4))
    yield _example(turned_frame(frame, turns), turn_matrix(turns) @ up, parser, random)
    for _ in range(views - 1):
        for _ in range(_ATTEMPTS):
            view, its_up = random_viewpoint(frame, up, random)
            if (view.depth > 0).mean() > _MIN_MEASURED * (frame.depth > 0).mean():
                break
        yield _example(degrade(view, random) if random.random() < 0.5 else view, its_up, parser, random)


def _example(frame: Frame, up: Array, parser: VisualParser, random: np.random.Generator) -> Example:
    cells = parser.orient(frame)
    tokens = parser.see(frame, cells).output.tokens
    normals, offsets = patch_geometry(cells.surface, tokens.shape[:2])
    rivals = np.vstack([candidate_ups(cells.surface, cells.rotation[2]), random.normal(size=(99, 3))])
    rivals /= np.linalg.norm(rivals, axis=1, keepdims=True)
    ups = np.vstack([up, rivals[rivals @ up < _WRONG][:_RIVALS]]).astype(np.float32)
    kept = random.choice(len(normals), _PATCHES, replace=False)
    return Example(
        tokens.reshape(len(normals), -1)[kept].astype(np.float16), normals[kept], offsets[kept], ups
    )


def fit_orientation(examples: Iterable[Example], epochs: int) -> OrientationHead:
    """Maximises the probability of the true direction among its rivals."""
    examples = list(examples)
    tokens, normals, offsets, ups = (
        torch.from_numpy(np.stack([getattr(one, field.name) for one in examples]))
        for field in fields(Example)
    )
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    first, second = nn.Linear(tokens.shape[2], _HIDDEN), nn.Linear(_HIDDEN, VOTES)
    head = nn.Sequential(first, nn.ReLU(), nn.Dropout(0.2), second)
    odds = 1.0 + (ups[:, 0, 2] < _STEEP)
    steps = epochs * len(examples) // _BATCH + 20
    optimiser = torch.optim.AdamW(head.parameters(), _RATE, weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps, pct_start=0.1)
    for _ in trange(steps, desc="orientation", unit="step", disable=None):
        rows, patches = (
            torch.multinomial(odds, _BATCH, True)[:, None],
            torch.randperm(_PATCHES)[: _PATCHES // 2],
        )
        kept_channels = nn.functional.dropout(torch.ones(_BATCH, 1, tokens.shape[2]), 0.2)
        votes = _GAIN * head(tokens[rows, patches].float() * kept_channels)
        scores = vote_scores(votes, normals[rows, patches], offsets[rows, patches], ups[rows[:, 0]])
        optimiser.zero_grad()
        (-scores.log_softmax(dim=1)[:, 0].mean()).backward()
        optimiser.step()
        schedule.step()
    parts = first.weight.T, first.bias, _GAIN * second.weight.T, _GAIN * second.bias
    return OrientationHead(*(part.detach().contiguous().numpy() for part in parts))
