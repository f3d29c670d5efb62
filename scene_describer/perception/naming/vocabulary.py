"""Chooses the finest name that an embedding bears out, among the ontology's kinds and the user's words."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy.special import softmax

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import ROOT, Kind, Trait, key_of, kind_named, kinds
from scene_describer.core.recognition import Embedding, Naming
from scene_describer.core.scene import SURE_OBJECT, SceneObject
from scene_describer.perception.model_files import load_arrays, save_arrays
from scene_describer.perception.naming.siglip import Siglip

NAMES_FILE = Path(__file__).parents[2] / "models" / "names.safetensors"

_NO_THINGS = (
    "wall", "floor", "ceiling", "carpeted floor", "wooden surface", "table top", "shadow", "blurry shape",
    "room", "corner of a room", "mess", "hand", "arm", "leg",
)  # fmt: skip
"""What a region may show in place of a thing. Without them it would be given the nearest name."""
_TOO_VAGUE = (
    "hardware",
    "medical item",
    "sports equipment",
    "lab equipment",
    "decoration",
    "fixture",
    "furniture",
    "stationery",
    "toiletry",
    "mobility aid",
    "medicine",
)
"""True parents, but no help to a listener."""
_SHARPNESS = ((0.1, 0.45), (0.6, 1.0))
"""By a view's quality. SigLIP is as sure of a small, blurred crop as of a sharp one, and less often right."""
_TRUST = ((0.2, 0.6), (0.8, 1.0))
"""By a view's quality: the share of its names that are right though the belief is full."""
_FREQUENCY_WEIGHT = 0.3
_SIZE_SPREAD = 0.4
"""Of the logarithm of an object's length, about that of its kind."""
_PARSER_LOGIT = 1.5
"""What it counts that the parser says so too."""
_LISTED_LOGIT = ((0.2, 0.8), (0.0, 3.0))
"""What it counts that the user expects such a thing, by a view's quality: a blur resembles anything."""
_SURE_NAME, _SURE_CORRECTION, _SURE_LISTED = 0.7, 0.9, 0.5
_SURE_ALONE = 0.9
"""From here a name alone makes a doubtful region an object."""
_LOOKS_LIKE = 0.3
_NEARLY_AS_GOOD_LOGIT = 1.0


def prompt(words: str) -> str:
    return f"a photo of a {words}."


def shipped_prompts() -> list[str]:
    return [prompt(words) for words in (*(kind.prompt for kind in _nameable()), *_NO_THINGS)]


def save_text_vectors(siglip: Siglip, path: Path) -> None:
    """With a prior for each: of two names that fit, the commoner word is likelier to be the right one."""
    from spellchecker import SpellChecker

    counts, texts = SpellChecker(), shipped_prompts()
    # A phrase is rarer than its rarest word.
    frequencies = [
        min(counts[word] for word in kind.name.lower().split()) / (30 if " " in kind.name else 1)
        for kind in _nameable()
    ]
    logs = np.log(50 + np.array(frequencies, np.float32))
    priors = np.pad(_FREQUENCY_WEIGHT * (logs - logs.mean()), (0, len(_NO_THINGS)))
    arrays = {"vectors": siglip.encode_texts(texts).astype(np.float16), "priors": priors}
    save_arrays(arrays, path, model=siglip.fingerprint, texts="\n".join(texts))


def text_encoder(siglip: Siglip) -> Callable[[Sequence[str]], Array]:
    """Gives logits per unit of cosine. The text tower is needed only for what the shipped file lacks."""
    arrays, metadata = load_arrays(NAMES_FILE)
    known = (
        dict(zip(metadata["texts"].split("\n"), arrays["vectors"], strict=True))
        if metadata["model"] == siglip.fingerprint
        else {}
    )

    def encode(texts: Sequence[str]) -> Array:
        new = [text for text in texts if text not in known]
        vectors = known | dict(zip(new, siglip.encode_texts(new), strict=True))
        return siglip.scale * np.array([vectors[text] for text in texts], np.float32)

    return encode


class Vocabulary:
    """Rows are the kinds, then what is no thing, then the listed names that the ontology lacks."""

    def __init__(self, encode: Callable[[Sequence[str]], Array], listed: Sequence[str] = ()) -> None:
        self._encode, self._kinds, self.listed = encode, _nameable(), tuple(listed)
        new = [name for name in listed if _exactly(name) is None]
        texts, (arrays, metadata) = [*shipped_prompts(), *map(prompt, new)], load_arrays(NAMES_FILE)
        priors = dict(zip(metadata["texts"].split("\n"), arrays["priors"], strict=True))
        self._texts, self._priors = encode(texts), np.array([priors.get(text, 0) for text in texts])
        self._rows = {kind.name: row for row, kind in enumerate(self._kinds)}
        self._under = np.zeros((len(self._kinds), len(self._texts)), np.float32)
        """For each kind, the rows that are of that kind."""
        for row, kind in enumerate(self._kinds):
            self._under[[self._rows[name] for name in kind.lineage[:-1]], row] = 1
        self._listed = np.zeros((len(listed), len(self._texts)), np.float32)
        for row, name in enumerate(listed):
            if exact := _exactly(name):
                self._listed[row] = self._under[self._rows[exact.name]]
            else:
                self._listed[row, len(self._texts) - len(new) + new.index(name)] = 1
        self._log_lengths = np.full(len(self._texts), np.nan)
        self._log_lengths[: len(self._kinds)] = [np.log(max(kind.size or [np.nan])) for kind in self._kinds]

    def name(self, embedding: Embedding, item: SceneObject, *, unlisted: bool = True) -> Naming | None:
        """None if what the parser called it is to stand. Without `unlisted`, only listed names are given."""
        parsed = item.kind if not item.doubtful and item.kind.name in self._rows else kinds()[ROOT]
        logits = self._logits(embedding)
        if not parsed.is_root:
            logits = logits + _PARSER_LOGIT * self._under[self._rows[parsed.name]]
        beliefs = self._under @ softmax(logits)
        if self.listed:
            favour = np.interp(embedding.quality, *_LISTED_LOGIT) * self._listed.max(axis=0)
            if not parsed.is_root:
                # A list is no reason to doubt the parser: a dresser does not become a listed suitcase.
                favour[: len(self._kinds)] *= self._under[self._rows[parsed.name], : len(self._kinds)]
            listed = self._listed @ softmax(logits + favour)
            # Of "hat" and "cap", both listed and both true, the finer is meant.
            best = int(np.argmax((listed >= _SURE_LISTED) / self._listed.sum(axis=1) + listed / 1000))
            if listed[best] >= _SURE_LISTED:
                kind = self._finest(beliefs, _SURE_NAME) if parsed.is_root else parsed
                name = self.listed[best]
                return Naming(
                    name, name, float(listed[best]), "" if _exactly(name) or kind.is_root else kind.name
                )
        if not unlisted or parsed.has(Trait.FURNISHING):
            return None
        kind = self._finest(beliefs, _SURE_ALONE if item.doubtful else _SURE_NAME)
        if not (kind.is_a(parsed.name) or parsed.is_root):
            kind = self._finest(beliefs, _SURE_CORRECTION)
        if kind.is_root or parsed.is_a(kind.name) or kind.is_person or kind.is_a("furniture"):
            return None
        belief = float(beliefs[self._rows[kind.name]])
        sure = float(np.interp(belief, (_SURE_ALONE, 1), (SURE_OBJECT, 0.8))) if item.doubtful else 0.0
        return Naming(
            kind.name,
            kind.label,
            sure,
            probability=min(1.0, belief * float(np.interp(embedding.quality, *_TRUST))),
        )

    def resembling(self, phrase: str, embeddings: Sequence[Embedding]) -> list[float]:
        """For each, positive if the phrase is a fair name for it, and larger the better it fits."""
        if kind := _exactly(phrase):
            under = self._under[self._rows[kind.name]]
            return [float(under @ softmax(self._logits(one))) - _LOOKS_LIKE for one in embeddings]
        (text,) = self._encode([prompt(phrase)])
        return [
            float(text @ one.vector - (self._texts @ one.vector).max()) + _NEARLY_AS_GOOD_LOGIT
            for one in embeddings
        ]

    def _logits(self, embedding: Embedding) -> Array:
        excess = (np.log(embedding.length) - self._log_lengths) / _SIZE_SPREAD
        # Part of a thing may be hidden, so being too short counts against a kind less than being too long.
        excess *= np.where(excess > 0, 1.0, 0.8 if embedding.whole else 0.25)
        misfit = np.nan_to_num(np.minimum(excess**2 / 2, 1 + np.abs(excess)), nan=0.5)
        return (
            np.interp(embedding.quality, *_SHARPNESS) * (self._texts @ embedding.vector)
            + self._priors
            - misfit
        )

    def _finest(self, beliefs: Array, least: float) -> Kind:
        """Over a half, the kinds that are believed lie on one line of descent."""
        believed = (self._kinds[row] for row in np.flatnonzero(beliefs >= least))
        telling = (kind for kind in believed if kind.name not in _TOO_VAGUE)
        return max(telling, key=lambda kind: len(kind.lineage), default=kinds()[ROOT])


def _nameable() -> list[Kind]:
    """People are never told apart by their looks."""
    return [kind for kind in kinds().values() if kind.parent and not kind.parent.is_person]


def _exactly(name: str) -> Kind | None:
    """The kind whose own word this is, as against one that merely ends in it."""
    kind = kind_named(name)
    return kind if kind and kind.parent and not kind.parent.is_person and key_of(name) in kind.words else None
