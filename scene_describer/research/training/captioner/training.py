"""Trains one variant, keeping the epoch with the best CIDEr on `val`."""

import hashlib
import logging
import math
import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

from scene_describer.core.errors import InputError
from scene_describer.language.captions.weights import (
    END,
    UNKNOWN,
    Weights,
    digest,
    load_weights,
    save_weights,
    weights_path,
)
from scene_describer.perception.network.runtime import has_bfloat16
from scene_describer.research.datasets.coco import Example
from scene_describer.research.training.captioner.checkpoint import resume, save_checkpoint
from scene_describer.research.training.captioner.cider import Cider
from scene_describer.research.training.captioner.network import PADDING, Obj2Text
from scene_describer.research.training.captioner.recipes import Recipe
from scene_describer.research.training.captioner.tensors import build_vocabulary, split_tensors

_LOG = logging.getLogger(__name__)

_SENTENCE_LENGTH = 18
_SAMPLES = 5
_TYPICAL_LENGTH = 11.5  # Words. It scales a caption's loss to about one word's.
_CPU_MICRO_BATCH = 64  # Layouts of like length in one pass, so that little of it is padding.
_WARM_UP_SHARE = 0.03
_AVERAGED_SHARE = 0.03


def train(
    variant: str, recipe: Recipe, examples: Sequence[Example], output: Path, seed: int, device: torch.device
) -> list[float]:
    """Write VARIANT.safetensors, and give each epoch's CIDEr. A stopped run goes on, to the same result."""
    torch.manual_seed(seed)
    base = weights_path(output, recipe.base) if recipe.base else None
    trainer = _Trainer(recipe, examples, load_weights(base) if base else None, device)
    identity = (recipe, seed, [example.image_id for example in examples], base and digest(base))
    checkpoint = weights_path(output / "checkpoints", variant)
    run = hashlib.sha256(repr(identity).encode()).hexdigest()
    ciders = resume(checkpoint, run, trainer.networks, trainer.optimizer)
    output.mkdir(parents=True, exist_ok=True)
    for epoch in range(len(ciders), recipe.epochs):
        torch.manual_seed(seed * 10_000 + epoch)
        title = f"{variant} epoch {epoch + 1}/{recipe.epochs}"
        loss = trainer.train_epoch(epoch, title)
        cider = trainer.validate()
        _LOG.info("%s: loss %.3f, val CIDEr %.3f", title, loss, cider)
        if cider > max(ciders, default=-1):
            save_weights(trainer.weights(), weights_path(output, variant), base)
        ciders.append(cider)
        save_checkpoint(checkpoint, run, ciders, trainer.networks, trainer.optimizer)
    return ciders


class _Trainer:
    """Holds the network that learns and its running average, from which the stored one is made."""

    def __init__(
        self, recipe: Recipe, examples: Sequence[Example], base: Weights | None, device: torch.device
    ) -> None:
        self._recipe = recipe
        self._bfloat16 = device.type == "cpu" and has_bfloat16()
        training, validation = (
            [each for each in examples if each.split == split] for split in ("train", "val")
        )
        if not training or not validation:
            raise InputError(
                f"training needs train and val images, but got {len(training)} and {len(validation)}"
            )
        architecture = recipe.architecture
        if base:
            architecture = replace(architecture, width=base.architecture.width)
        self._vocabulary = base.vocabulary if base else build_vocabulary(training, recipe.least_word_count)
        self._train = split_tensors(training, architecture, self._vocabulary, device)
        self._val = split_tensors(validation, architecture, self._vocabulary, device)
        self._val_cider = Cider(_without_end(self._val.captions))
        # The reward counts END as a word; otherwise sentences learn to stop at "with a".
        self._reward = Cider(self._train.captions) if recipe.self_critical else None

        self._live = Obj2Text(architecture, len(self._vocabulary), recipe.dropout)
        if base:
            inherited = {name: torch.tensor(value) for name, value in base.tensors.items()}
            self._live.load_state_dict(inherited, strict=False)
        self._average, self._start = deepcopy(self._live), deepcopy(self._live).to(device)
        self._base_share = recipe.base_share if base else 0.0
        self.networks = nn.ModuleList([self._live, self._average.eval()]).to(device)
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, parameter in self._live.named_parameters():
            parameter.requires_grad_(not (recipe.frozen and re.match(recipe.frozen, name)))
            rate = recipe.image_learning_rate if name.startswith("image") else recipe.learning_rate
            groups.setdefault((rate, recipe.weight_decay * (parameter.ndim > 1)), []).append(parameter)
        settings = [
            {"params": own, "peak": rate, "weight_decay": decay} for (rate, decay), own in groups.items()
        ]
        self.optimizer = torch.optim.AdamW(settings, betas=(0.9, 0.98), fused=True)

    def train_epoch(self, epoch: int, title: str) -> float:
        """One pass over the captions or, when self-critical, over the images. Returns the mean loss."""
        present = self._train.captions[..., 0] != PADDING
        items = (present[:, :1] if self._reward else present).nonzero()
        batches = items[torch.randperm(len(items), device=items.device)].split(self._recipe.batch_size)
        blend = 1 / (1 + _AVERAGED_SHARE * self._recipe.epochs * len(batches))
        total = torch.zeros((), device=items.device)
        for step, batch in enumerate(tqdm(batches, desc=title, leave=False, disable=None)):
            done = (epoch + (step + 0.5) / len(batches)) / self._recipe.epochs
            for group in self.optimizer.param_groups:
                group["lr"] = group["peak"] * min(done / _WARM_UP_SHARE, 0.5 + 0.5 * math.cos(math.pi * done))
            self.optimizer.zero_grad()
            for part in self._parts(batch):
                with torch.autocast("cpu", enabled=self._bfloat16):
                    loss = self._loss(*part.T) / len(batch)
                loss.backward()
                total += loss.detach()
            nn.utils.clip_grad_norm_(self._live.parameters(), 1.0)
            self.optimizer.step()
            with torch.no_grad():
                torch._foreach_lerp_(list(self._average.parameters()), list(self._live.parameters()), blend)
        return float(total) / len(batches)

    @torch.no_grad()
    def validate(self) -> float:
        """CIDEr of greedy captions."""
        network, scores = self._stored(), []
        for rows in torch.arange(len(self._val.captions), device=self._val.captions.device).split(2048):
            sentences = network.generate(network.encode(*self._val.inputs(rows)), _SENTENCE_LENGTH)
            scores.append(self._val_cider.score(rows, _without_end(sentences)))
        return float(torch.cat(scores).mean())

    def weights(self) -> Weights:
        tensors = {name: tensor.cpu().numpy() for name, tensor in self._stored().state_dict().items()}
        return Weights(self._average.architecture, self._vocabulary, tensors)

    @torch.no_grad()
    def _stored(self) -> Obj2Text:
        network = deepcopy(self._average)
        for parameter, start in zip(network.parameters(), self._start.parameters(), strict=True):
            parameter.lerp_(start, self._base_share)
        return network

    def _parts(self, batch: Tensor) -> Sequence[Tensor]:
        """A CPU gains by taking layouts of like length together, with little padding. A GPU does not."""
        if batch.is_cuda:
            return [batch]
        lengths = (self._train.categories[batch[:, 0]] != PADDING).sum(dim=1)
        return batch[lengths.argsort(stable=True)].split(_CPU_MICRO_BATCH)

    def _loss(self, rows: Tensor, places: Tensor) -> Tensor:
        """Summed over the rows, and divided by a typical sentence's length."""
        encoded = self._live.train().encode(*self._train.inputs(rows, mirror_some=True))
        if not self._reward:
            return self._likelihood_loss(encoded, rows, places)
        # Self-critical training (Rennie et al. 2017), each sample's baseline being the mean of its siblings.
        samples = self._live.eval().generate(encoded, _SENTENCE_LENGTH, _SAMPLES)
        rewards = self._reward.score(rows, samples)
        gains = (rewards - rewards.mean(dim=1, keepdim=True)) * _SAMPLES / (_SAMPLES - 1)
        advantages = gains[..., None].expand_as(samples)[samples != PADDING]
        # Sampling never draws UNKNOWN, so the loss must not be lowered by moving probability there.
        logits = self._live.train()(encoded, samples)
        surprise = _surprise(logits.index_fill(1, samples.new_tensor([UNKNOWN]), -1e4), samples, 0.0)
        counts = (self._train.captions[rows, :, 0] != PADDING).sum(dim=1)
        any_caption = torch.randint_like(rows, 1 << 20) % counts
        fluency = self._recipe.likelihood_weight * self._likelihood_loss(encoded, rows, any_caption)
        return (advantages * surprise).sum() / (_SAMPLES * _TYPICAL_LENGTH) + fluency

    def _likelihood_loss(self, encoded: Tensor, rows: Tensor, places: Tensor) -> Tensor:
        """Equation 2."""
        words = self._train.captions[rows, places, None, :_SENTENCE_LENGTH]
        words = words.masked_fill(words >= len(self._vocabulary), UNKNOWN)
        surprise = _surprise(self._live(encoded, words), words, self._recipe.label_smoothing)
        return surprise.sum() / _TYPICAL_LENGTH


def _surprise(logits: Tensor, words: Tensor, smoothing: float) -> Tensor:
    """Of each real word."""
    return nn.functional.cross_entropy(
        logits, words[words != PADDING], reduction="none", label_smoothing=smoothing
    )


def _without_end(sentences: Tensor) -> Tensor:
    return sentences.masked_fill(sentences == END, PADDING)
