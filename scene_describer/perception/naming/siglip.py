"""SigLIP, which scores how well a text fits an image. Needs the extra `own-names`."""

import hashlib
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from safetensors import SafetensorError

from scene_describer.core.arrays import Array
from scene_describer.core.downloads import cache_folder, hub_file
from scene_describer.core.errors import InputError
from scene_describer.perception.network.runtime import Runner, compile_module

MODEL = "google/siglip-base-patch16-224"

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_SIDE = 224
_MARGIN = 0.1


class Siglip:
    """Text vectors and the tuned image network are cached on disk, so later starts need no torch."""

    def __init__(self, folder: Path | None = None, device: str = "auto") -> None:
        self._config, self._tokenizer, self._weights = (_find(name, folder) for name in _FILES)
        self._device = device

    def encode_texts(self, texts: Sequence[str]) -> Array:
        """Unit vectors times the model's scale, so that a product with an image's vector is a logit."""
        weights = self._weights.stat()
        key = repr((self._weights.resolve(), weights.st_size, weights.st_mtime_ns, list(texts)))
        path = cache_folder() / "siglip-texts-1" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.npy"
        if not path.exists():
            vectors = self._run_text_tower(texts)
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(partial := path.with_suffix(f".{os.getpid()}.npy"), vectors)
            partial.replace(path)
        return np.load(path)

    def encode_image(self, color: Array) -> Array:
        """The unit vector of an RGB image."""
        method = cv2.INTER_AREA if min(color.shape[:2]) > _SIDE else cv2.INTER_CUBIC
        image = cv2.resize(color, (_SIDE, _SIDE), interpolation=method).astype(np.float32) / 127.5 - 1
        vector = self._image_runner(image.transpose(2, 0, 1)[None].copy())[0][0]
        return vector / np.linalg.norm(vector)

    @cached_property
    def _image_runner(self) -> Runner:
        def build() -> Any:
            import torch

            class ImageTower(torch.nn.Module):
                def __init__(self, tower: torch.nn.Module) -> None:
                    super().__init__()
                    self.tower = tower

                def forward(self, image: torch.Tensor) -> tuple[torch.Tensor]:
                    return (self.tower(pixel_values=image).pooler_output,)

            return ImageTower(self._load().vision_model).eval()

        example = np.zeros((1, 3, _SIDE, _SIDE), np.float32)
        return compile_module(build, [example], [self._config, self._weights], self._device)

    def _run_text_tower(self, texts: Sequence[str]) -> Array:
        import torch
        from tokenizers import Tokenizer

        model, tokenizer = self._load(), Tokenizer.from_file(str(self._tokenizer))
        length = model.config.text_config.max_position_embeddings
        # SigLIP reads its last position, so it needs the padding that it was trained with.
        tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id("</s>"))
        tokenizer.enable_truncation(length)
        tokens = torch.tensor([tokenizer.encode(text.lower()).ids for text in texts])
        with torch.inference_mode():
            vectors = torch.cat(
                [model.text_model(input_ids=batch).pooler_output for batch in tokens.split(8)]
            )
            return (torch.nn.functional.normalize(vectors, dim=1) * model.logit_scale.exp()).numpy()

    def _load(self) -> Any:
        import transformers

        transformers.logging.set_verbosity_error()  # It warns about token ids that SigLIP never uses.
        folder = self._weights.parent
        try:
            return transformers.SiglipModel.from_pretrained(
                folder, local_files_only=True, use_safetensors=True
            )
        except (OSError, RuntimeError, SafetensorError, ValueError) as error:
            raise InputError(f"{folder} does not hold a SigLIP model; copy {MODEL} there") from error


def crop(color: Array, box: tuple[int, int, int, int]) -> Array:
    """A copy of a region with a little of its surroundings; more of them beside a narrow one."""
    left, top, width, height = box
    across = round(_MARGIN * width + max(0, height / 2 - width) / 2)
    down = round(_MARGIN * height + max(0, width / 2 - height) / 2)
    return color[
        max(0, top - down) : top + height + down, max(0, left - across) : left + width + across
    ].copy()


def _find(name: str, folder: Path | None) -> Path:
    if folder is None:
        return hub_file(MODEL, name)
    if not (folder / name).is_file():
        raise InputError(f"{folder} has no {name}; copy it there from huggingface.co/{MODEL}")
    return folder / name
