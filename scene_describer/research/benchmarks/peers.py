"""Other ways to say what is in a picture, to be timed beside the parser."""

from typing import Any

import torch
from PIL import Image

from scene_describer.core.frame import Frame
from scene_describer.language.captions.detector import load_detr
from scene_describer.perception.network.runtime import has_bfloat16
from scene_describer.research.benchmarks.speed import Contender
from scene_describer.research.evaluation.reporting import Stopwatch

_SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
_MAX_TOKENS = 80
_SMOLVLM_STRIDE = 5


def detr() -> Contender:
    """One forward pass in torch fp32 at 640x480, with no post-processing."""
    network = load_detr()

    def forward(frame: Frame, _: Stopwatch) -> object:
        pixels = torch.tensor(frame.color).permute(2, 0, 1)[None] / 64 - 2
        with torch.inference_mode():
            return network(torch.nn.functional.interpolate(pixels, (480, 640)).contiguous())

    return forward, 1


def smolvlm() -> Contender:
    """A description from one tile, in bf16 where the processor has it."""
    import transformers

    processor: Any = transformers.AutoProcessor.from_pretrained(_SMOLVLM, do_image_splitting=False)
    precision = torch.bfloat16 if has_bfloat16() else torch.float32
    model: Any = transformers.AutoModelForImageTextToText.from_pretrained(_SMOLVLM, dtype=precision)
    request = [{"type": "image"}, {"type": "text", "text": "Describe this room and the objects in it."}]
    prompt = processor.apply_chat_template([{"role": "user", "content": request}], add_generation_prompt=True)

    def generate(frame: Frame, _: Stopwatch) -> object:
        image = Image.fromarray(frame.color)
        inputs = processor(text=prompt, images=[image], return_tensors="pt").to(precision)
        return processor.batch_decode(model.generate(**inputs, max_new_tokens=_MAX_TOKENS, do_sample=False))

    return generate, _SMOLVLM_STRIDE


PEERS = {"DETR": detr, "SmolVLM": smolvlm}
