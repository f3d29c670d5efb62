"""Whisper (Radford et al. 2022), run in 8 bits by faster-whisper."""

import hashlib
import logging
import math
import re
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from safetensors import SafetensorError

from scene_describer.core.arrays import Array
from scene_describer.core.checksums import is_intact, record_checksum
from scene_describer.core.downloads import cache_folder, hub_file, is_writable
from scene_describer.core.errors import InputError, require_extra
from scene_describer.speech.hearing.sound_files import RATE

DEFAULT_MODEL = "openai/whisper-base.en"
_FILES = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
)
_LEAST_WINDOW, _LEAST_PADDING = 10, 4
"""Seconds. Whisper's own window of 30 costs four times as much; with less padding it repeats itself."""
_FEATURES_A_SECOND = 100
_TOKENS_A_SECOND = 8  # Twice what quick speech takes.
_MAX_PROMPT_TOKENS = 200
_NO_SPEECH, _LEAST_LOG_PROBABILITY = 0.6, -1.0  # Whisper's own thresholds; the second is a mean over tokens.
_log = logging.getLogger(__name__)


class Whisper:
    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        """`model` is a name on the Hugging Face hub, or a folder with a copy."""
        require_extra("listen", "faster_whisper")
        from faster_whisper import WhisperModel
        from faster_whisper.tokenizer import Tokenizer

        folder = _converted(model)
        try:
            self._model = WhisperModel(str(folder), "cpu", compute_type="int8")
        except RuntimeError as error:
            raise InputError(f"{folder} does not hold a Whisper model: {error}") from None
        self._tokenizer = Tokenizer(
            self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", "en"
        )

    def transcribe(self, samples: Array, prompt: str, beams: int) -> list[tuple[str, float]]:
        """The likely readings of up to 25 s, each with its log probability a token. None for mere noise."""
        seconds, tokenizer = math.ceil(len(samples) / RATE), self._tokenizer
        window = max(_LEAST_WINDOW, seconds + _LEAST_PADDING)
        features = self._model.feature_extractor(np.pad(samples, (0, window * RATE - len(samples))))
        context = tokenizer.encode(f" {prompt}")[-_MAX_PROMPT_TOKENS:]
        start = [tokenizer.sot_prev, *context, *tokenizer.sot_sequence, tokenizer.no_timestamps]
        (result,) = self._model.model.generate(
            self._model.encode(features[:, : window * _FEATURES_A_SECOND]),
            [start],
            beam_size=beams,
            num_hypotheses=beams,
            # CTranslate2 gives the new tokens at most half of this, and what the prompt leaves.
            max_length=min(max(len(start), most := _TOKENS_A_SECOND * (seconds + 1)) + most, 448),
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [
            (_without_repeats(tokenizer.decode(tokens)), score)
            for tokens, score in zip(result.sequences_ids, result.scores, strict=True)
            if result.no_speech_prob < _NO_SPEECH and score > _LEAST_LOG_PROBABILITY
        ]


def _without_repeats(text: str) -> str:
    return " ".join(sentence for sentence, _ in groupby(re.split(r"(?<=[.?!]) ", text.strip())))


def _converted(model: str) -> Path:
    """A folder in CTranslate2's format. It is made once, so that later starts need no torch."""
    source = _folder_of(model)
    if (source / "model.bin").is_file():
        return source
    weights = (source / "model.safetensors").resolve()
    identity = repr((weights, weights.stat().st_size, weights.stat().st_mtime))
    folder = cache_folder() / "whisper" / hashlib.sha256(identity.encode()).hexdigest()[:24]
    if not is_intact(folder / "model.bin"):
        if not is_writable(folder):
            raise InputError(f"{folder} cannot be written; set XDG_CACHE_HOME to a folder that can")
        _convert(source, folder)
    return folder


def _folder_of(model: str) -> Path:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", model):
            raise InputError(f"{model} is neither a folder nor a model's name, such as {DEFAULT_MODEL}")
        return [hub_file(model, name) for name in _FILES][-1].parent
    for name in ("tokenizer.json",) if (folder / "model.bin").is_file() else _FILES:
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}; copy it there from huggingface.co/{DEFAULT_MODEL}")
    return folder


def _convert(source: Path, folder: Path) -> None:
    import transformers
    from ctranslate2.converters import TransformersConverter

    _log.info("Tuning the speech recogniser; this happens once.")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    converter = TransformersConverter(str(source), copy_files=["tokenizer.json", "preprocessor_config.json"])
    with TemporaryDirectory(dir=folder) as scratch:
        try:
            made = Path(converter.convert(f"{scratch}/model", quantization="int8"))
        except (RuntimeError, SafetensorError, ValueError) as error:
            raise InputError(f"{source} does not hold a Whisper model; copy {DEFAULT_MODEL} there") from error
        record_checksum(made / "model.bin")
        # The checksum, which marks the folder as whole, goes last.
        for file in sorted(made.iterdir(), key=lambda file: file.name.startswith("model.bin.")):
            file.replace(folder / file.name)
