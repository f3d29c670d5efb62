"""Other ways to say what is in a picture, to be timed beside the product."""

import os
import tempfile
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from PIL import Image

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.language.captions.detector import load_detr
from scene_describer.perception.network.runtime import compile_module, has_bfloat16
from scene_describer.research.benchmarks.speed import Contender

_SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
_MAX_TOKENS = 80
_WIDTH, _HEIGHT = 640, 480


def detector(name: str, runtime: str) -> Contender:
    """One forward pass at 640x480, with no post-processing: in fp32, or at OpenVINO's default precision."""
    library = "transformers" if name == "DETR" else "ultralytics"
    network = compile_module(
        lambda: _detr() if name == "DETR" else _yolo(name),
        [np.zeros((1, 3, _HEIGHT, _WIDTH), np.float32)],
        [Path(__file__)],
        "cpu" if runtime == "OpenVINO" else "cpu-torch",
        f"{name} {version(library)}",
    )
    return Contender(lambda frame: network(_pixels(frame.color)), 5 if runtime == "OpenVINO" else 2)


def smolvlm() -> Contender:
    """A description from one tile, in torch: in bf16 where the processor has it."""
    import transformers

    processor: Any = transformers.AutoProcessor.from_pretrained(_SMOLVLM, do_image_splitting=False)
    precision = torch.bfloat16 if has_bfloat16() else torch.float32
    model: Any = transformers.AutoModelForImageTextToText.from_pretrained(_SMOLVLM, dtype=precision)
    request = [{"type": "image"}, {"type": "text", "text": "Describe this room and the objects in it."}]
    prompt = processor.apply_chat_template([{"role": "user", "content": request}], add_generation_prompt=True)

    def generate(frame: Frame) -> object:
        image = Image.fromarray(frame.color)
        inputs = processor(text=prompt, images=[image], return_tensors="pt").to(precision)
        return processor.batch_decode(model.generate(**inputs, max_new_tokens=_MAX_TOKENS, do_sample=False))

    return Contender(generate, 1)


class _WithOutputs(torch.nn.Module):
    def __init__(self, network: torch.nn.Module, outputs: Callable[[Any], tuple[torch.Tensor, ...]]) -> None:
        super().__init__()
        self.network, self.outputs = network, outputs

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return self.outputs(self.network(pixels))


@cache
def _detr() -> torch.nn.Module:
    return _WithOutputs(load_detr(), lambda found: (found.logits, found.pred_boxes)).eval()


@cache
def _yolo(name: str) -> torch.nn.Module:
    """With random weights, which take as long as trained ones, so that nothing is downloaded."""
    # Else its import looks for the internet, and writes settings in the home folder.
    os.environ.update(YOLO_OFFLINE="true", YOLO_CONFIG_DIR=tempfile.gettempdir(), YOLO_VERBOSE="false")
    from ultralytics.nn.tasks import DetectionModel, SegmentationModel

    kind = SegmentationModel if name.endswith("-seg") else DetectionModel
    network, example = kind(f"{name.lower()}.yaml", verbose=False), torch.rand(1, 3, _HEIGHT, _WIDTH)
    with torch.no_grad():
        # Untrained statistics would shrink the activations to denormal numbers, which are slow.
        torch.optim.swa_utils.update_bn([example], network)
        network = network.eval().fuse(verbose=False)
        head = network.model[-1]
        head.export, head.format = True, "openvino"  # As its own exporter sets them.
        network(example)  # Makes the anchors, which tracing then takes for constants.
    return _WithOutputs(network, lambda found: found if isinstance(found, tuple) else (found,)).eval()


def _pixels(color: Array) -> Array:
    return cv2.dnn.blobFromImage(color, 1 / 255, (_WIDTH, _HEIGHT))
