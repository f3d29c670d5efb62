"""Fits the intent model to utterances.txt. A sentence encoder gives each common word its meaning."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import kinds
from scene_describer.language.dialogue.cleaning import without_courtesies, words_of
from scene_describer.language.dialogue.intents import MEANING, IntentModel, features_of
from scene_describer.language.dialogue.lexicon import lexicon_for
from scene_describer.language.dialogue.spelling import english
from scene_describer.language.english import plural

UTTERANCES = Path(__file__).with_name("utterances.txt")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_COMMON_WORDS = 8000
_DIMENSIONS = 160
_MEANING_SCALE = 1.5
"""The length of a rare word's embedding, beside 1 for a word pair."""
_COMMON_SHARE = 2e-3
"""A word that makes up this share of English counts half, as in Arora et al. 2017."""
_VARIANTS = 4
_PENALTY = 0.01
_NEGLIGIBLE = 0.25
"""A feature that moves no label's log odds by this much is left out of the file."""
_OPENERS = (
    "i wonder",
    "right",
    "listen",
    "sorry to bother you",
    "quick question",
    "by the way",
    "actually",
    "tell me",
)
_CLOSERS = (
    "then",
    "now",
    "at all",
    "for a moment",
    "or not",
    "dear",
    "today",
    "here",
    "if you can",
    "i think",
    "a bit",
)
_PLACES = (
    *(
        f"{link} the Y"
        for link in ("on", "by", "near", "next to", "behind", "under", "that is on", "in front of", "with")
    ),
    *("over there", "on the left", "on the right", "in the corner", "near the Y on the Y", "downstairs"),
)

Example = tuple[str, str]
"""An utterance and its label."""


def read_utterances(path: Path = UTTERANCES) -> list[Example]:
    parts = re.split(r"^\[(.+)\]$", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return [
        (text.strip(), label)
        for label, block in zip(parts[1::2], parts[2::2], strict=True)
        for text in re.split(r"[|\n]", block)
        if text.strip()
    ]


def embed_words(examples: Sequence[Example]) -> dict[str, Array]:
    """Each word by itself through the encoder, which is downloaded on first use."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    frequency = english().word_frequency
    common = [word for word, _ in Counter(frequency.dictionary).most_common(_COMMON_WORDS) if word.isalpha()]
    words = sorted({*common, *lexicon_for(()).words, *" ".join(text.lower() for text, _ in examples).split()})
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    batches = []
    for start in range(0, len(words), 256):
        tokens = tokenizer(words[start : start + 256], padding=True, return_tensors="pt")
        with torch.inference_mode():
            batches.append(
                (encoder(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(dim=1).numpy()
            )
    vectors = _normalised(np.concatenate(batches))
    vectors -= vectors.mean(axis=0)
    vectors = _normalised(vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:_DIMENSIONS].T)
    shares = np.array([frequency[word] / frequency.total_words for word in words])
    return dict(zip(words, vectors * (_COMMON_SHARE / (_COMMON_SHARE + shares))[:, None], strict=True))


def learn_intents(examples: Sequence[Example], meanings: dict[str, Array], seed: int = 0) -> IntentModel:
    lexicon, varied = lexicon_for(()), list(vary(examples, Random(seed)))
    labels, targets = np.unique([label for _, label in varied], return_inverse=True)
    features = [features_of(without_courtesies(words_of(text, lexicon)), lexicon) for text, _ in varied]
    grams = sorted({name for one in features for name in one if not name.startswith(MEANING)})
    rows = {name: row for row, name in enumerate([*grams, *(MEANING + word for word in meanings)])}
    cells = [
        (index, rows[name], value)
        for index, one in enumerate(features)
        for name, value in one.items()
        if name in rows
    ]
    indices, columns, values = zip(*cells, strict=True)
    table = sparse.csr_matrix((values, (indices, columns)), (len(varied), len(rows)))
    embedding = _MEANING_SCALE * np.array([*meanings.values()])
    counted, meant = table[:, : len(grams)], table[:, len(grams) :] @ embedding
    wanted = np.eye(len(labels))[targets]

    def loss(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(-1, len(labels))
        logs = log_softmax(counted @ weights[: len(grams)] + meant @ weights[len(grams) :], axis=1)
        error = np.exp(logs) - wanted
        slope = np.concatenate([counted.T @ error, meant.T @ error]).ravel()
        return _PENALTY * flat @ flat - (logs * wanted).sum(), slope + 2 * _PENALTY * flat

    start = np.zeros((len(grams) + embedding.shape[1]) * len(labels))
    weights = minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60, "maxcor": 5}
    ).x.reshape(-1, len(labels))
    weights = np.concatenate([weights[: len(grams)], embedding @ weights[len(grams) :]])
    kept = np.flatnonzero(np.abs(weights).max(axis=1) > _NEGLIGIBLE)
    names = list(rows)
    return IntentModel(labels.tolist(), {names[old]: new for new, old in enumerate(kept)}, weights[kept])


def vary(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    """Each as it stands, and with the idle words that people add. X and Y become random things."""
    names = list(kinds())[1:]
    for text, label in examples:
        for variant in range(_VARIANTS):
            words = text
            if variant and len(text.split()) > 2:
                placed = text.replace(" X", f" X {random.choice(_PLACES)}") if " X " in f"{text} " else text
                words = random.choice(
                    [f"{random.choice(_OPENERS)} {text}", f"{text} {random.choice(_CLOSERS)}", placed]
                )
            words = re.sub(r"\bXS\b", lambda _: plural(random.choice(names)), words)
            yield re.sub(r"\b[XY]\b", lambda _: random.choice(names), words), label


def _normalised(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
