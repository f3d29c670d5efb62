"""Layouts from a plain photograph. This module loads torch, so only the command line imports it."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from scene_describer.core.arrays import Array
from scene_describer.core.downloads import hub_file
from scene_describer.core.errors import InputError
from scene_describer.language.captions.object_layout import CATEGORIES, Layout, layout_object
from scene_describer.perception.network.runtime import has_bfloat16

_DETR = "facebook/detr-resnet-50"

_LONGER_SIDE = 448
_SHORTEST_SIDE = 32  # Pixels: one cell of the ResNet's output.
_MIN_CONFIDENCE = 0.7
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Detector:
    """DETR, from the Hugging Face hub or a `folder` that holds a copy of it."""

    def __init__(self, folder: Path | None = None) -> None:
        network = load_detr(folder)
        self._names = network.config.id2label
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        half = self._device == "cpu" and has_bfloat16()
        self._dtype = torch.bfloat16 if half else torch.float32
        self._network = network.to(self._device, self._dtype, memory_format=torch.channels_last)

    def detect(self, color: Array) -> Layout:
        """The objects of an RGB image, surest first."""
        scale = _LONGER_SIDE / max(color.shape[:2])
        height, width = (max(round(side * scale), _SHORTEST_SIDE) for side in color.shape[:2])
        resized = cv2.resize(
            color, (width, height), interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
        )
        pixels = torch.from_numpy((resized / 255 - np.array(_MEAN)) / _DEVIATION).to(
            self._device, self._dtype
        )
        with torch.inference_mode():
            found = self._network(pixels[None].permute(0, 3, 1, 2))
        confidences, classes = found.logits[0].float().softmax(-1)[:, :-1].max(-1)
        objects = []
        for query in confidences.argsort(descending=True, stable=True).tolist():
            category = self._names[int(classes[query])]
            if confidences[query] >= _MIN_CONFIDENCE and category in CATEGORIES:
                x, y, across, down = found.pred_boxes[0, query].tolist()
                objects.append(layout_object(category, (x - across / 2, y - down / 2, across, down)))
        return tuple(objects)


def load_detr(folder: Path | None = None) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    files = [
        folder / name if folder else hub_file(_DETR, name) for name in ("config.json", "model.safetensors")
    ]
    if not all(file.is_file() for file in files):
        raise InputError(f"{folder} needs config.json and model.safetensors from huggingface.co/{_DETR}")
    source = files[1].parent
    settings, _ = transformers.DetrConfig.get_config_dict(files[0].parent)
    settings.pop("backbone", None)
    settings["backbone_config"] = transformers.ResNetConfig.from_dict({"out_features": ["stage4"]})
    loaded: Any = transformers.DetrForObjectDetection.from_pretrained(
        source,
        config=transformers.DetrConfig(**settings),
        key_mapping=_resnet_names(),
        use_safetensors=True,
        output_loading_info=True,
    )
    network, loading = loaded
    if loading["missing_keys"]:
        raise InputError(f"{source} lacks the weights {min(loading['missing_keys'])} of {_DETR}")
    return network


def _resnet_names() -> dict[str, str]:
    """The checkpoint names its ResNet as timm does. Transformers' own ResNet spares timm and torchvision."""
    names = {
        r"model\.conv1\.": "model.embedder.embedder.convolution.",
        r"model\.bn1\.": "model.embedder.embedder.normalization.",
    }
    for stage in range(4):
        old, new = rf"layer{stage + 1}\.(\d+)\.", rf"encoder.stages.{stage}.layers.\1."
        for place, (short, kind) in enumerate((("conv", "convolution"), ("bn", "normalization"))):
            names[rf"{old}downsample\.{place}\."] = f"{new}shortcut.{kind}."
            for layer in range(3):
                names[rf"{old}{short}{layer + 1}\."] = f"{new}layer.{layer}.{kind}."
    return names
