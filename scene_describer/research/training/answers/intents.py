"""Tunes a sentence encoder on utterances.txt, to tell each one's intent and the roles of its words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from scene_describer.language.dialogue.intents import ROLES, IntentModel
from scene_describer.language.dialogue.lexicon import lexicon_for
from scene_describer.language.dialogue.sentence_encoder import MAX_PIECES, Pieces
from scene_describer.language.dialogue.spelling import english
from scene_describer.perception.network.runtime import has_bfloat16
from scene_describer.research.training.answers.variations import Example, varied

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_COMMON_WORDS = 12000
"""Only their pieces are kept. A rarer word is split into smaller ones."""
_BATCH = 32
_FROZEN_LAYERS = 1
_ENCODER_RATE, _INTENT_RATE, _TOPIC_RATE = 1.5e-4, 2e-2, 3e-3
_CENTROID_LOGITS = 25.0
"""The intent head starts as each label's mean sentence, of this length."""
_CENTROID_EXAMPLES = 3000
_LEAST_EXAMPLES = 16
"""A label with fewer is drawn several times in an epoch."""
_UNMARKED = -1.0


class _Network(nn.Module):
    def __init__(self, encoder: Any, labels: int) -> None:
        super().__init__()
        self.encoder, width = encoder, encoder.config.hidden_size
        self.intent, self.topic = nn.Linear(width, labels, bias=False), nn.Linear(width, len(ROLES))

    def forward(self, rows: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """Each sentence's unit vector, and each piece's logits of the roles."""
        states = self.encoder(input_ids=rows, attention_mask=present).last_hidden_state
        return functional.normalize((states * present[..., None]).sum(dim=1)), self.topic(states)


def load_encoder(texts: Sequence[str]) -> tuple[Any, Pieces]:
    """Downloaded on first use, and cut down to the pieces of common words and of these texts."""
    from transformers import AutoModel, AutoTokenizer

    tokenizer, encoder = (
        AutoTokenizer.from_pretrained(ENCODER),
        AutoModel.from_pretrained(ENCODER, attention_probs_dropout_prob=0.0),
    )
    common = [word for word, _ in Counter(english().word_frequency.dictionary).most_common(_COMMON_WORDS)]
    used = {piece for text in (*common, *lexicon_for(()).words, *texts) for piece in tokenizer.tokenize(text)}
    special = set(tokenizer.all_special_tokens)
    rows = {
        piece: row
        for piece, row in sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
        if piece in special or piece in used or (piece.isascii() and len(piece.removeprefix("##")) <= 2)
    }
    table = encoder.embeddings.word_embeddings.weight[list(rows.values())]
    encoder.embeddings.word_embeddings, encoder.pooler = nn.Embedding.from_pretrained(table), None
    return encoder, Pieces(list(rows))


def learn_intents(
    utterances: Sequence[tuple[str, str]], encoder: Any, pieces: Pieces, epochs: int, seed: int = 0
) -> IntentModel:
    torch.manual_seed(seed)
    random, counts = Random(seed), Counter(label for _, label in utterances)
    labels = sorted(counts)
    drawn = [one for one in utterances for _ in range(max(1, round(_LEAST_EXAMPLES / counts[one[1]])))]
    network = _Network(encoder, len(labels))

    def batches(texts: Sequence[tuple[str, str]]) -> list[tuple[Tensor, ...]]:
        return list(_batches([varied(*one, random) for one in texts], labels, pieces, random))

    _start_from_centroids(network, batches(drawn[:: 1 + len(drawn) // _CENTROID_EXAMPLES]))
    for frozen in (encoder.embeddings, *encoder.encoder.layer[:_FROZEN_LAYERS]):
        frozen.requires_grad_(False)
    parts, rates = (encoder, network.intent, network.topic), [_ENCODER_RATE, _INTENT_RATE, _TOPIC_RATE]
    groups = [{"params": [one for one in part.parameters() if one.requires_grad]} for part in parts]
    optimizer = torch.optim.AdamW(groups, fused=True)
    steps = [batch for _ in range(epochs) for batch in batches(drawn)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rates, total_steps=max(len(steps), 20), pct_start=0.1, anneal_strategy="linear"
    )
    network.train()
    for rows, present, topical, wanted in tqdm(steps, desc="batches", leave=False, disable=None):
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16()):
            vectors, logits = (one.float() for one in network(rows, present))
        marked = topical != _UNMARKED
        loss = functional.cross_entropy(network.intent(vectors), wanted, label_smoothing=0.02)
        loss += functional.binary_cross_entropy_with_logits(
            logits[marked], topical[marked], reduction="sum"
        ) / (4 * len(rows))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    weights = {name.removeprefix("encoder."): one.numpy() for name, one in network.state_dict().items()}
    positions = "embeddings.position_embeddings.weight"
    weights[positions] = weights[positions][: MAX_PIECES + 2]
    return IntentModel(labels, pieces, weights, taught_words(utterances))


def taught_words(utterances: Sequence[tuple[str, str]]) -> dict[str, set[str]]:
    """By label, without the remarks and the placeholders."""
    words = defaultdict(set)
    for text, label in utterances:
        words[label].update(re.findall(r"\b[a-z]+\b", re.sub(r"\{.*?\}", "", text)))
    return words


@torch.no_grad()
def _start_from_centroids(network: _Network, batches: Sequence[tuple[Tensor, ...]]) -> None:
    network.eval()
    sums = torch.zeros_like(network.intent.weight)
    for rows, present, _, wanted in batches:
        sums.index_add_(0, wanted, network(rows, present)[0])
    network.intent.weight.copy_(_CENTROID_LOGITS * functional.normalize(sums))


def _batches(
    examples: Sequence[Example], labels: Sequence[str], pieces: Pieces, random: Random
) -> Iterator[tuple[Tensor, ...]]:
    """Of about equal lengths, in random order: rows, the mask of those present, their marks, and labels."""
    split = [(one, *pieces.split(one.words)) for one in examples]
    split.sort(key=lambda entry: len(entry[1]) + random.uniform(0, 3))
    starts = range(0, len(split), _BATCH)
    for start in random.sample(starts, len(starts)):
        batch = split[start : start + _BATCH]
        rows = torch.zeros(len(batch), max(len(ids) for _, ids, _ in batch), dtype=torch.long)
        present, topical = torch.zeros_like(rows), torch.full((*rows.shape, len(ROLES)), _UNMARKED)
        for line, (one, ids, owners) in enumerate(batch):
            marks = [[None] * len(ROLES) if owner < 0 else one.roles[owner] for owner in owners]
            rows[line, : len(ids)], present[line, : len(ids)] = torch.tensor(ids), 1
            topical[line, : len(ids)] = torch.tensor(
                [[_UNMARKED if mark is None else float(mark) for mark in row] for row in marks]
            )
        yield rows, present, topical, torch.tensor([labels.index(one.label) for one, _, _ in batch])
