"""Text to a WAV file."""

import json
import sys
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from threading import Event

from scene_describer.core.downloads import hub_file
from scene_describer.core.errors import InputError
from scene_describer.speech.child import SpeechError, run_child

MAX_CHARACTERS = 4000
_PIPER_VOICES = "rhasspy/piper-voices"
_DEFAULT_NAMES = {"espeak": "en-us", "piper": "en_US-ljspeech-medium"}
ENGINES = tuple(_DEFAULT_NAMES)


@dataclass(frozen=True)
class Voice:
    engine: str = "espeak"
    name: str = ""
    """An eSpeak voice, a Piper voice or a Piper .onnx file. Empty for the engine's English one."""
    rate: int = 160
    """Words per minute."""
    volume: float = 1.0
    deadline: float = 20.0
    """Seconds after which the engine counts as hung."""


DEFAULT_VOICE = Voice()


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"a text of {len(text)} characters is too long to say; the limit is {MAX_CHARACTERS}"
        )


def synthesize(text: str, wav: Path, voice: Voice = DEFAULT_VOICE, cancel: Event | None = None) -> None:
    """Raises SpeechError if the engine is missing, fails or hangs."""
    check_length(text)
    voice = replace(voice, name=voice.name or _DEFAULT_NAMES[voice.engine])
    if voice.engine == "piper":
        voice = replace(voice, name=str(_piper_model(voice.name)))
    # eSpeak reads control characters as commands, and Piper reads [[...]] as phonemes.
    words = "".join(letter if letter.isprintable() and letter not in "[]" else " " for letter in text)
    request = {"text": words.strip() or ".", "wav": str(wav), **asdict(voice)}
    run_child(
        f"the speech engine {voice.engine}",
        [sys.executable, "-m", "scene_describer.speech.engines"],
        stdin=json.dumps(request).encode(),
        deadline=voice.deadline,
        cancel=cancel,
    )


def _piper_model(name: str) -> Path:
    if find_spec("piper") is None:
        raise SpeechError("Piper is not installed; run `pip install piper-tts`, or use the engine espeak")
    if name.endswith(".onnx"):
        return Path(name).expanduser()
    if name.count("-") != 2:
        raise SpeechError(
            f"'{name}' is neither a Piper voice like {_DEFAULT_NAMES['piper']} nor an .onnx file"
        )
    stem = f"{name.partition('_')[0]}/{name.replace('-', '/')}/{name}"
    hub_file(_PIPER_VOICES, f"{stem}.onnx.json")
    return hub_file(_PIPER_VOICES, f"{stem}.onnx")
