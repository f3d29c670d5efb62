"""Other ways to say what is in a picture, to be timed beside the parser."""

from collections.abc import Callable
from typing import Any

import torch
from PIL import Image

from scene_describer.core.arrays import Array
from scene_describer.language.captions.detector import load_detr
from scene_describer.perception.network.runtime import has_bfloat16

Peer = Callable[[Array], object]

_SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
_MAX_TOKENS = 80


def detr() -> Peer:
    """One forward pass in torch fp32 at 640x480, with no post-processing."""
    network = load_detr()

    def forward(color: Array) -> object:
        pixels = torch.nn.functional.interpolate(
            torch.tensor(color).permute(2, 0, 1)[None] / 64 - 2, (480, 640)
        )
        with torch.inference_mode():
            return network(pixels.contiguous())

    return forward


def smolvlm() -> Peer:
    """A description from one tile, in bf16 where the processor has it."""
    import transformers

    processor: Any = transformers.AutoProcessor.from_pretrained(_SMOLVLM, do_image_splitting=False)
    precision = torch.bfloat16 if has_bfloat16() else torch.float32
    model: Any = transformers.AutoModelForImageTextToText.from_pretrained(_SMOLVLM, dtype=precision)
    request = [{"type": "image"}, {"type": "text", "text": "Describe this room and the objects in it."}]
    prompt = processor.apply_chat_template([{"role": "user", "content": request}], add_generation_prompt=True)

    def generate(color: Array) -> object:
        inputs = processor(text=prompt, images=[Image.fromarray(color)], return_tensors="pt").to(precision)
        return processor.batch_decode(model.generate(**inputs, max_new_tokens=_MAX_TOKENS, do_sample=False))

    return generate


PEERS = {"DETR": detr, "SmolVLM": smolvlm}
