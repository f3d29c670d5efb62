"""SigLIP (Zhai et al. 2023), which puts images and texts in one space."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from safetensors import SafetensorError, safe_open

from scene_describer.core.arrays import Array
from scene_describer.core.checksums import is_intact, record_checksum
from scene_describer.core.downloads import cache_folder, hub_file, is_writable
from scene_describer.core.errors import InputError
from scene_describer.perception.network.runtime import Runner, compile_module, has_fast_int8, resolve_device
from scene_describer.sensors.image_files import read_color
from scene_describer.sensors.sample import SAMPLE

MODEL = "google/siglip-base-patch16-224"
_SIDE, _TEXT_LENGTH = 224, 64

_LAST_BIASES = ("text_model.head.bias", "vision_model.head.mlp.fc2.bias")
_FILES = ("config.json", "tokenizer.json", "model.safetensors")


class Siglip:
    """The tuned towers and every text's vector are cached on disk, so later starts need no torch."""

    def __init__(self, folder: Path | None = None, device: str = "auto") -> None:
        self._config, self._tokenizer, self._weights = (_find(name, folder) for name in _FILES)
        self._device = resolve_device(device)
        self._quantised = self._device in ("cpu", "cpu-bf16") and has_fast_int8()
        self._compressed = self._device == "cpu" and not self._quantised
        try:
            with safe_open(self._weights, "np") as file:
                self.scale = float(np.exp(file.get_tensor("logit_scale").item()))
                """A cosine between an image and a text, times this, is a logit."""
                last = [file.get_tensor(name) for name in _LAST_BIASES]
        except SafetensorError as error:
            raise InputError(
                f"{self._weights.parent} does not hold a SigLIP model; copy {MODEL} there"
            ) from error
        self.fingerprint = hashlib.sha256(np.concatenate(last).tobytes()).hexdigest()[:16]
        """Vectors can be compared only if they come from models with the same fingerprint."""

    def encode_texts(self, texts: Sequence[str]) -> Array:
        """Unit vectors. The text tower is loaded only if one of the texts is new."""
        folder = cache_folder() / "siglip-texts-2" / self.fingerprint
        paths = {text: folder / f"{hashlib.sha256(text.encode()).hexdigest()[:24]}.npy" for text in texts}
        vectors = {text: np.load(path) for text, path in paths.items() if is_intact(path)}
        if new := [text for text in paths if text not in vectors]:
            vectors |= {text: self._text_tower(text) for text in new}
            for text in new if is_writable(folder) else ():
                np.save(paths[text], vectors[text])
                record_checksum(paths[text])
        return np.array([vectors[text] for text in texts])

    def prepare_for_texts(self) -> None:
        """Loads the text tower, so that the first new word is as quick as the rest."""
        self._text_tower("")

    def encode_image(self, color: Array) -> Array:
        """The unit vector of an RGB image."""
        vector = self._image_tower(_pixels(color))[0][0]
        return vector / np.linalg.norm(vector)

    @cached_property
    def _image_tower(self) -> Runner:
        def build() -> Any:
            import torch

            from scene_describer.perception.network.quantisation import quantise

            class ImageTower(torch.nn.Module):
                def __init__(self, tower: torch.nn.Module) -> None:
                    super().__init__()
                    self.tower = tower

                def forward(self, image: torch.Tensor) -> tuple[torch.Tensor]:
                    return (self.tower(pixel_values=image, interpolate_pos_encoding=True).pooler_output,)

            tower = self._load("SiglipVisionModel")
            if self._quantised:
                inner = getattr(tower, "vision_model", tower)
                examples = inner.embeddings(
                    torch.from_numpy(_calibration_images()), interpolate_pos_encoding=True
                )
                quantise(inner.encoder, examples)
            return ImageTower(tower).eval()

        return self._compile(build, np.zeros((1, 3, _SIDE, _SIDE), np.float32))

    @cached_property
    def _text_tower(self) -> Callable[[str], Array]:
        from tokenizers import Tokenizer

        def build() -> Any:
            import torch

            class TextTower(torch.nn.Module):
                def __init__(self, tower: torch.nn.Module) -> None:
                    super().__init__()
                    self.tower = tower

                def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor]:
                    return (torch.nn.functional.normalize(self.tower(input_ids=tokens).pooler_output),)

            return TextTower(self._load("SiglipTextModel")).eval()

        tokenizer, config = Tokenizer.from_file(str(self._tokenizer)), json.loads(self._config.read_bytes())
        length = config["text_config"].get("max_position_embeddings", _TEXT_LENGTH)
        # SigLIP reads its last position, so it needs the padding that it was trained with.
        tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id("</s>"))
        tokenizer.enable_truncation(length)
        run = self._compile(build, np.zeros((1, length), np.int64))
        return lambda text: run(np.array([tokenizer.encode(text.lower()).ids], np.int64))[0][0].copy()

    def _compile(self, build: Callable[[], Any], example: Array) -> Runner:
        code = [Path(__file__), Path(__file__).parents[1] / "network" / "quantisation.py"]
        variant = f"{self.fingerprint} {self._quantised} {self._compressed}"
        return compile_module(build, [example], [self._config, *code], self._device, variant)

    def _load(self, tower: str) -> Any:
        import transformers

        from scene_describer.perception.network.quantisation import compress_weights

        transformers.logging.set_verbosity_error()  # It warns of the other tower's weights.
        transformers.logging.disable_progress_bar()
        folder = self._weights.parent
        try:
            model = getattr(transformers, tower).from_pretrained(
                folder, local_files_only=True, use_safetensors=True
            )
        except (OSError, RuntimeError, SafetensorError, ValueError) as error:
            raise InputError(f"{folder} does not hold a SigLIP model; copy {MODEL} there") from error
        if self._compressed:
            compress_weights(next(one for name, one in model.named_modules() if name.endswith("encoder")))
        return model


def _pixels(color: Array) -> Array:
    method = cv2.INTER_AREA if min(color.shape[:2]) > _SIDE else cv2.INTER_CUBIC
    image = cv2.resize(color, (_SIDE, _SIDE), interpolation=method).astype(np.float32) / 127.5 - 1
    return image.transpose(2, 0, 1)[None].copy()


def _calibration_images() -> Array:
    """Crops of the embedded sample, from which the 8-bit ranges are taken."""
    image, random = read_color(min((SAMPLE / "rgb").iterdir())), np.random.default_rng(0)
    crops = []
    for side in (60, 80, 110, 140, 180, 240, 320, 420):
        top, left = random.integers(np.subtract(image.shape[:2], side))
        crops.append(_pixels(image[top : top + side, left : left + side, random.permutation(3)]))
    return np.concatenate(crops)


def _find(name: str, folder: Path | None) -> Path:
    if folder is None:
        return hub_file(MODEL, name)
    if not (folder / name).is_file():
        raise InputError(f"{folder} has no {name}; copy it there from huggingface.co/{MODEL}")
    return folder / name
