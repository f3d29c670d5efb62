"""The child process of `voice.synthesize`: one JSON request on standard input, one WAV file out."""

import json
import os
import sys
import wave
from threading import Event
from typing import Any

_PIPER_WORDS_PER_MINUTE = 160


def _espeak(request: dict[str, Any]) -> None:
    import pyttsx3

    try:
        engine = pyttsx3.init("espeak")
    except (OSError, RuntimeError):
        sys.exit("eSpeak is missing; run `sudo apt install espeak-ng`")
    finished = Event()
    engine.connect("finished-utterance", lambda **_: finished.set())
    engine.connect(
        "error", lambda **_: sys.exit(f"it has no voice '{request['name']}'; see `espeak-ng --voices`")
    )
    engine.setProperty("voice", request["name"])
    engine.setProperty("rate", request["rate"])
    engine.setProperty("volume", request["volume"])
    engine.save_to_file(request["text"], request["wav"])
    engine.runAndWait()
    finished.wait()  # runAndWait returns before the audio exists.


def _piper(request: dict[str, Any]) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Else ONNX Runtime, which Piper runs on, reports to Microsoft.
    from piper import PiperVoice, SynthesisConfig

    config = SynthesisConfig(volume=request["volume"], length_scale=_PIPER_WORDS_PER_MINUTE / request["rate"])
    with wave.open(request["wav"], "wb") as sound:
        PiperVoice.load(request["name"]).synthesize_wav(request["text"], sound, config)


if __name__ == "__main__":
    _request = json.load(sys.stdin)
    {"espeak": _espeak, "piper": _piper}[_request["engine"]](_request)
