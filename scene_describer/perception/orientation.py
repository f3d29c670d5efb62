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
VOTES = 5
"""Of a patch: the image's up (two numbers), that it faces up, that it is level, that it lies high."""

_NO_ROLL = 0.05  # The squared sine of the angle to the optical axis at which roll starts to mean little.
# Priors, in the units of the head's scores, which are log odds.
_PER_AGREEMENT = 8.0  # For explaining all the normals rather than none.
_UNROLLED = 1.5  # Most cameras are held level, or look straight down.
_SKYWARD = 6.0  # Against looking up by more than 30 degrees, as hardly any does.
_GUESSED = 0.5  # A second pass must be worth its time.
_HINTED = 8.0
_RULED_OUT = 6.0  # So far behind the best, a direction is not worth a pass.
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
        if arrays.keys() != cls.__dataclass_fields__.keys():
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
        self.ups, agreements = candidate_ups(cells.surface, cells.rotation[2])
        self._scores = prior_scores(self.ups, agreements, hint)
        self._turns = np.array([quarter_turns(up) for up in self.ups])
        self._unseen = np.ones(4, bool)

    def weigh(self, head: OrientationHead, encoded: EncodedFrame) -> None:
        """Adds the evidence of one pass. Each turn of the image counts once."""
        if self._unseen[encoded.quarter_turns]:
            self._unseen[encoded.quarter_turns] = False
            ups = self.ups @ turn_matrix(encoded.quarter_turns).T
            self._scores += head.scores(encoded.output.tokens, encoded.cells.surface, ups)

    def next_row(self) -> int:
        """The best direction whose turn is still worth a look, or else the best of all."""
        best = int(self._scores.argmax())
        rivals = (self.ups @ self.ups[best] < _SAME_UP) | self._unseen[self._turns[best]]
        open_ = self._unseen[self._turns] & rivals & (self._scores > self._scores[best] - _RULED_OUT)
        return int(np.where(open_, self._scores, -np.inf).argmax()) if open_.any() else best


def prior_scores(ups: Array, agreements: Array, hint: Vector | None) -> Array:
    """What speaks for each of the `candidate_ups` before the image is seen."""
    _, downward, forward = ups.T
    unrolled = np.clip(2 * np.hypot(np.minimum(downward, 0), np.minimum(forward, 0)) ** 2 - 1, 0, 1)
    scores = _PER_AGREEMENT * agreements + _UNROLLED * unrolled - _SKYWARD * np.clip(4 * forward - 2, 0, 1)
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

    No vote is for a pitch, which a level camera's images would teach wrongly: that comes from the depth.
    """
    columns = ups.swapaxes(-1, -2)
    rolls = columns[..., :2, :] / ((columns[..., :2, :] ** 2).sum(-2)[..., None, :] + _NO_ROLL) ** 0.5
    facing = normals @ columns
    support = votes[..., :2] @ rolls + facing * (votes[..., 2:3] + votes[..., 3:4] * facing)
    return (support + votes[..., 4:] * (offsets @ columns)).mean(-2)
