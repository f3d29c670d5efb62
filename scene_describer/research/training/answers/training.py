"""Fits the ranker's networks. Each leaves out a share of the rooms, on which the threshold is then chosen."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from scene_describer.core.arrays import Array
from scene_describer.language.dialogue.evidence import FEATURES, Evidence
from scene_describer.language.dialogue.ranker import OTHER, Vocabulary

_QUESTION_WIDTH, _WIDTH, _HIDDEN_WIDTH = 48, 64, 32
_BATCH = 128
_LEARNING_RATE = 6e-3
_WEIGHT_DECAY = 0.2
_DROPOUT = 0.33
_OWN_WORD_LOGIT = 6.0  # Training starts from an object being answered by its own name.


@dataclass(frozen=True, eq=False)
class Example:
    evidence: Evidence
    answer: str
    words: tuple[str, ...]
    """The answer word that each option would give."""


def build_vocabulary(examples: Sequence[Example]) -> Vocabulary:
    def common(items: Iterable[str], least: int) -> list[str]:
        return sorted(item for item, count in Counter(items).items() if count >= least and item != OTHER)

    own_words = {word for example in examples for word in example.words}
    answers = {*common((example.answer for example in examples), 5), *own_words} - {OTHER}
    return Vocabulary(
        tokens=tuple(common((token for example in examples for token in example.evidence.tokens), 5)),
        cues=tuple(common((cue for example in examples for cue in example.evidence.cues), 8)),
        names=(OTHER, *common((name for example in examples for name in example.evidence.names), 1)),
        answers=(OTHER, *sorted(answers)),
    )


class RankerNetwork(nn.Module):
    """One network of `Ranker.score`, over a batch whose options are laid end to end."""

    def __init__(self, vocabulary: Vocabulary, own_words: dict[str, str]) -> None:
        super().__init__()
        names, answers = len(vocabulary.names), len(vocabulary.answers)

        def drawn(rows: int, columns: int, spread: float) -> nn.Parameter:
            return nn.Parameter(torch.randn(rows, columns) * spread)

        self.tokens = drawn(len(vocabulary.tokens), _QUESTION_WIDTH, 0.05)
        self.usual = drawn(_QUESTION_WIDTH, answers + 1, 0.1)
        self.usual_bias = drawn(1, answers + 1, 0)
        self.cues = drawn(len(vocabulary.cues), _WIDTH, 0.2)
        self.features = drawn(FEATURES, _WIDTH, FEATURES**-0.5)
        self.names = drawn(names, _WIDTH, 0.02)
        self.suited = drawn(names, _QUESTION_WIDTH, 0.02)
        self.hidden = drawn(_WIDTH, _HIDDEN_WIDTH, _WIDTH**-0.5)
        self.hidden_bias = drawn(1, _HIDDEN_WIDTH, 0)
        self.score = drawn(_HIDDEN_WIDTH, 1, 0.1)
        self.words = drawn(names, answers, 0)
        for row, name in enumerate(vocabulary.names):
            self.words.data[row, vocabulary.answers.index(own_words.get(name, OTHER))] = _OWN_WORD_LOGIT

    def forward(
        self, tokens: Tensor, cues: Tensor, names: Tensor, features: Tensor, present: Tensor
    ) -> Tensor:
        """The (questions, answers) chances. Tokens and cues are multi-hot; `present` masks the padding."""

        def dropped(values: Tensor) -> Tensor:
            return functional.dropout(values, _DROPOUT, self.training)

        question = dropped((dropped(tokens) @ self.tokens).relu())
        usual = question @ self.usual + self.usual_bias
        owner, named = present.nonzero()[:, 0], names[present]
        asked = functional.embedding(owner, cues @ self.cues)
        hidden = (features[present] @ self.features + functional.embedding(named, self.names) + asked).relu()
        scores = ((hidden @ self.hidden + self.hidden_bias).relu() @ self.score)[:, 0]
        logits = torch.full(present.shape, -1e4).masked_scatter(present, scores)
        logits = logits + (question @ self.suited.T).gather(1, names)
        chances = torch.cat([logits, usual[:, -1:]], dim=1).softmax(dim=1)
        by_name = torch.zeros(len(names), len(self.words)).scatter_add(1, names, chances[:, :-1])
        return by_name @ self.words.softmax(dim=1) + chances[:, -1:] * usual[:, :-1].softmax(dim=1)


def as_tensors(examples: Sequence[Example], vocabulary: Vocabulary) -> tuple[Tensor, ...]:
    """The arguments of `RankerNetwork.forward`."""
    count, most = len(examples), max(len(example.evidence.names) for example in examples)
    tokens, cues = (
        np.zeros((count, len(words)), np.float32) for words in (vocabulary.tokens, vocabulary.cues)
    )
    names, present = np.zeros((count, most), np.int64), np.zeros((count, most), bool)
    features = np.zeros((count, most, FEATURES), np.float32)
    for row, example in enumerate(examples):
        token_rows, cue_rows, name_rows = vocabulary.encode(example.evidence)
        tokens[row, token_rows], cues[row, cue_rows], options = 1, 1, len(name_rows)
        names[row, :options], present[row, :options] = name_rows, True
        features[row, :options] = example.evidence.features
    return tuple(map(torch.from_numpy, (tokens, cues, names, features, present)))


def fit(
    examples: Sequence[Example], vocabulary: Vocabulary, folds: Array, epochs: int, seed: int
) -> dict[str, Array]:
    """The weights of one network for each fold, which that network never sees."""
    torch.manual_seed(seed)
    inputs = as_tensors(examples, vocabulary)
    columns = {answer: column for column, answer in enumerate(vocabulary.answers)}
    answers = torch.tensor([columns.get(example.answer, columns[OTHER]) for example in examples])
    own_words = {
        name: word
        for example in examples
        for name, word in zip(example.evidence.names, example.words, strict=True)
    }
    networks = []
    for fold in tqdm(range(folds.max() + 1), desc="networks", leave=False, disable=None):
        networks.append(RankerNetwork(vocabulary, own_words))
        _train(networks[-1], inputs, answers, torch.from_numpy(np.flatnonzero(folds != fold)), epochs)
    states = [network.state_dict() for network in networks]
    return {name: np.stack([state[name].numpy() for state in states]) for name in states[0]}


def _train(
    network: RankerNetwork, inputs: Sequence[Tensor], answers: Tensor, rows: Tensor, epochs: int
) -> None:
    decayed = [values for name, values in network.named_parameters() if name not in ("words", "usual_bias")]
    groups: list[dict[str, Any]] = [
        {"params": decayed},
        {"params": [network.words, network.usual_bias], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=_WEIGHT_DECAY)
    steps = max(epochs * -(-len(rows) // _BATCH), 20)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [_LEARNING_RATE, 5 * _LEARNING_RATE], total_steps=steps, pct_start=0.15
    )
    for _ in range(epochs):
        for batch in rows[torch.randperm(len(rows))].split(_BATCH):
            chances = network(*(values[batch] for values in inputs))
            loss = -(chances.gather(1, answers[batch, None]) + 1e-8).log().mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
