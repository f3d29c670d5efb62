"""SAM 2.1 says which labelled pieces are one object, and what a box holds. These are model labels."""

import hashlib
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from scene_describer.core.arrays import Array
from scene_describer.core.downloads import hub_file
from scene_describer.perception.network.runtime import has_bfloat16
from scene_describer.research.training.vision.annotation import UNLABELLED
from scene_describer.research.training.vision.caching import cached_array

MODEL = "facebook/sam2.1-hiera-tiny"

_SIDE = 448  # Pixels: whole attention windows at every stage, at a fifth of the published size's cost.
_MASK_SIDE = _SIDE // 4
_MAX_PROMPTS = 8  # For one frame; the largest pieces are asked about.
_POINTS = 3
_MIN_PIXELS = 40  # Of a mask. A smaller piece can be claimed, but is no prompt.
_MIN_PURITY = 0.8  # The share of a mask's labelled pixels that must be of the piece's class.
_MIN_COVER = 0.6  # The share of a piece that a mask must hold.


class MaskTeacher:
    def __init__(self, cache: Path) -> None:
        self._cache = cache

    def same_object(self, color: Array, classes: Array, pieces: Array, unclear: Array) -> Array:
        """Of the `unclear` pairs of pieces, those whose second lies in the object that the first prompts.

        `classes` and `pieces` are images, the second of 1-based numbers.
        """
        classes, masks = _small(classes), _small(pieces) == np.arange(1, len(unclear) + 1)[:, None, None]
        areas = masks.sum(axis=(1, 2))
        prompts = (unclear & (areas[:, None] >= areas)).any(axis=1) & (areas >= _MIN_PIXELS)
        asked = np.argsort(-areas * prompts, kind="stable")[: min(prompts.sum(), _MAX_PROMPTS)]
        same = np.zeros_like(unclear)
        if not len(asked):
            return same
        points = np.stack([_inner_points(masks[piece]) for piece in asked])
        digest = hashlib.sha256(color.tobytes() + points.tobytes()).hexdigest()[:24]
        answers = cached_array(self._cache / f"masks-{digest}.npy", partial(self._segment, color, points)) > 0
        for piece, options in zip(asked, answers, strict=True):
            for option in options:
                holds = masks[:, option].sum(axis=1) > _MIN_COVER * areas
                within = classes[option & (classes != UNLABELLED)]
                if holds[piece] and (within == classes[masks[piece]][0]).mean() >= _MIN_PURITY:
                    same[piece] = holds
                    break
        return same & unclear

    def masks_in(self, color: Array, boxes: Array) -> Array:
        """Coarse logits over the image for each box: its left, top, width and height, as shares."""
        digest = hashlib.sha256(color.tobytes() + boxes.tobytes()).hexdigest()[:24]
        return cached_array(self._cache / f"masks-{digest}.npy", partial(self._segment_boxes, color, boxes))

    def _segment_boxes(self, color: Array, boxes: Array) -> Array:
        corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) * _SIDE
        return self._ask(color, input_boxes=torch.tensor(corners[None], dtype=torch.float32))[:, 0]

    def _segment(self, color: Array, points: Array) -> Array:
        return self._ask(
            color,
            input_points=torch.tensor((points[None] + 0.5) * _SIDE / _MASK_SIDE, dtype=torch.float32),
            input_labels=torch.ones(1, len(points), _POINTS, dtype=torch.long),
        )

    @torch.inference_mode()
    def _ask(self, color: Array, **prompts: torch.Tensor) -> Array:
        """Three masks' logits for each prompt, with the one that SAM trusts most first."""
        image = cv2.resize(color, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) / 255
        image = (image - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        model = self._model
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16()):
            output = model(torch.tensor(image, dtype=torch.float32).permute(2, 0, 1)[None], **prompts)
        order = output.iou_scores[0].argsort(dim=1, descending=True)
        return output.pred_masks[0].take_along_dim(order[..., None, None], dim=1).float().numpy()

    @cached_property
    def _model(self) -> Any:
        from transformers import Sam2Config, Sam2Model

        hub_file(MODEL, "config.json")
        folder = hub_file(MODEL, "model.safetensors").parent
        config: Any = Sam2Config.from_pretrained(folder)
        config.vision_config.backbone_feature_sizes = [[_SIDE // stride] * 2 for stride in (4, 8, 16)]
        config.prompt_encoder_config.image_size = _SIDE
        return Sam2Model.from_pretrained(folder, config=config).eval()


def _small(labels: Array) -> Array:
    return cv2.resize(labels, (_MASK_SIDE, _MASK_SIDE), interpolation=cv2.INTER_NEAREST_EXACT)


def _inner_points(mask: Array) -> Array:
    """Columns and rows that lie deep inside it and far from each other."""
    depth = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    inside, depths = np.argwhere(mask)[:, ::-1], depth[mask]
    points, apart = [], np.full(len(inside), float(_MASK_SIDE))
    for _ in range(_POINTS):
        points.append(inside[np.argmax(depths * apart)])
        apart = np.minimum(apart, np.linalg.norm(inside - points[-1], axis=1))
    return np.array(points)
