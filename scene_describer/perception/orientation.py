"""Which of the directions that the depth allows is up, judged by what each patch of the image shows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.errors import InputError
from scene_describer.geometry.gravity import candidate_ups
from scene_describer.geometry.roll import quarter_turns, turn_matrix
from scene_describer.geometry.room_layout import Cells
from scene_describer.geometry.surface import Surface
from scene_describer.perception.model_files import load_arrays, save_arrays
from scene_describer.perception.region_source import EncodedFrame

ORIENTATION_FILE = "orientation.safetensors"
VOTES = 11
"""What a patch says of up: the weights of the terms in `vote_scores`."""

_SHARPNESS = 4  # Squarings of a cosine, after which it has halved at 12 degrees.
_ENOUGH = 0.25  # The share of a patch, or of a view, with normals from which it counts in full.
_NO_ROLL = 0.05  # The squared sine of the angle to the optical axis at which roll starts to mean little.
# Priors, in the units of the head's scores, which are log odds.
_UNROLLED = 3.0  # Most cameras are held level, or look straight down.
_SKYWARD = 6.0  # Against looking up by more than 30 degrees, as hardly any does.
_GUESSED = 0.5  # A second pass must be worth its time.
_HINTED = 8.0
_RULED_OUT = 7.0  # So far behind the best, a direction is not worth a pass.
_SAME_UP = np.cos(np.radians(20))


@dataclass(frozen=True, eq=False)
class OrientationHead:
    """Two layers, from a patch's token to its votes."""

    hidden_weights: Array
    hidden_bias: Array
    weights: Array
    bias: Array

    @classmethod
    def load(cls, path: Path) -> "OrientationHead":
        arrays = load_arrays(path)[0]
        if arrays.keys() != cls.__dataclass_fields__.keys() or arrays["bias"].shape != (VOTES,):
            raise InputError(f"{path} does not hold the orientation head; run `train orientation` again")
        return cls(**arrays)

    def save(self, path: Path) -> None:
        save_arrays(vars(self), path)

    def scores(self, tokens: Array, surface: Surface, ups: Array) -> Array:
        """For each row of `ups`, the log of how well it suits the (rows, columns, channels) tokens."""
        hidden = tokens.reshape(-1, tokens.shape[2]) @ self.hidden_weights + self.hidden_bias
        votes = np.maximum(hidden, 0) @ self.weights + self.bias
        return vote_scores(votes, *patch_geometry(surface, tokens.shape[:2]), ups.astype(np.float32))


class UpSearch:
    """Chooses among the rows of `ups`, the first of which is the up of the `cells`.

    The head is sure of an image that is upright, and vague about one that is not. So while a direction that
    needs another quarter turn is not ruled out, the image is looked at in that turn too.
    """

    def __init__(self, cells: Cells, hint: Vector | None) -> None:
        self.ups = candidate_ups(cells.surface, cells.rotation[2])
        self._priors, self._evidence = prior_scores(self.ups, hint), np.zeros(len(self.ups))
        self._turns = np.array([quarter_turns(up) for up in self.ups])
        self._unseen = np.ones(4, bool)

    def weigh(self, head: OrientationHead, encoded: EncodedFrame) -> None:
        """Adds the evidence of one pass. Each turn of the image counts once."""
        if self._unseen[encoded.quarter_turns]:
            self._unseen[encoded.quarter_turns] = False
            ups = self.ups @ turn_matrix(encoded.quarter_turns).T
            self._evidence += head.scores(encoded.output.tokens, encoded.cells.surface, ups)

    def next_row(self) -> int:
        """The best direction whose turn is still worth a look, or else the best of all."""
        # Looks at one scene share their errors, so four of them count as two.
        scores = self._priors + self._evidence / np.sqrt(np.count_nonzero(~self._unseen))
        best = int(scores.argmax())
        rivals = (self.ups @ self.ups[best] < _SAME_UP) | self._unseen[self._turns[best]]
        open_ = self._unseen[self._turns] & rivals & (scores > scores[best] - _RULED_OUT)
        return int(np.where(open_, scores, -np.inf).argmax()) if open_.any() else best


def prior_scores(ups: Array, hint: Vector | None) -> Array:
    """What speaks for each of the `candidate_ups` before the image is seen."""
    _, downward, forward = ups.T
    unrolled = np.clip(2 * np.hypot(np.minimum(downward, 0), np.minimum(forward, 0)) ** 2 - 1, 0, 1)
    scores = _UNROLLED * unrolled - _SKYWARD * np.clip(4 * forward - 2, 0, 1)
    hinted = hint is not None and ups[0] @ hint > _SAME_UP * np.linalg.norm(hint)
    scores[0] += _HINTED if hinted else _GUESSED
    return scores


def patch_geometry(surface: Surface, grid: tuple[int, ...]) -> tuple[Array, Array]:
    """Each patch's mean normal, and its offset from the middle of the view in units of the view's spread.

    Both are zero where there is no depth, and neither depends on the scale of the scene.
    """
    points, measured = surface.points, surface.measured[..., None]
    seen = points[::3, ::3][surface.measured[::3, ::3]]
    offsets = points - (np.median(seen, axis=0) if len(seen) else np.float32(0))
    lengths = np.sqrt(np.einsum("rck,rck->rc", offsets, offsets))[..., None]
    offsets *= measured / (lengths + np.median(lengths[::3, ::3]) + 1e-6)
    normals, offsets = (
        cv2.resize(field, grid[::-1], interpolation=cv2.INTER_AREA).reshape(-1, 3)
        for field in (surface.normals * surface.flat[..., None], offsets)
    )
    return normals, offsets


def vote_scores(votes: Any, normals: Any, offsets: Any, ups: Any) -> Any:
    """The mean support of (..., patches, VOTES) for (..., directions, 3), in NumPy or in torch.

    The pitch comes from the depth, since a level camera's images would teach it wrongly.
    """
    columns, whole = ups.swapaxes(-1, -2), votes.mean(-2)[..., None]
    x, y = columns[..., 0, :], columns[..., 1, :]
    cosine, sine = (part / (x * x + y * y + _NO_ROLL) ** 0.5 for part in (x, y))
    scores = whole[..., 0, :] * cosine + whole[..., 1, :] * sine
    # Edges show the roll modulo a half and a quarter turn. They only count against a direction that is askew,
    # so that one without a roll loses nothing.
    for first in (2, 4):
        cosine, sine = cosine * cosine - sine * sine, 2 * cosine * sine
        along, across = whole[..., first, :], whole[..., first + 1, :]
        best = ((along * along + across * across) * (cosine * cosine + sine * sine) + 1e-9) ** 0.5
        scores = scores + along * cosine + across * sine - best
    lengths = (normals * normals).sum(-1)[..., None] ** 0.5
    normals = normals / lengths.clip(_ENOUGH, None)
    weight = (normals * normals).sum(-1).sum(-1)[..., None].clip(_ENOUGH * votes.shape[-2], None)
    facing = normals @ columns
    squared = facing * facing
    top, wall = facing.clip(0, 1), (normals * normals).sum(-1)[..., None] - squared
    for _ in range(_SHARPNESS):
        top, wall = top * top, wall * wall
    for index, term in enumerate((facing, squared, top * top, wall, offsets @ columns), start=6):
        scores = scores + (votes[..., None, :, index] @ term)[..., 0, :] / weight
    return scores
