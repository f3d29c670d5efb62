"""Sound out."""

import shutil
import wave
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from scene_describer.speech.child import SpeechError, run_child
from scene_describer.speech.voice import DEFAULT_VOICE, Voice, synthesize

_PLAYBACK_MARGIN = 3.0  # Seconds beyond the sound's length before the card counts as hung.


def play(wav: Path, device: str = "default", cancel: Event | None = None) -> None:
    """Raises SpeechError if the ALSA `device` is missing or hangs."""
    if shutil.which("aplay") is None:
        raise SpeechError("aplay is missing; run `sudo apt install alsa-utils`")
    with wave.open(str(wav)) as sound:
        duration = sound.getnframes() / sound.getframerate()
    try:
        run_child(
            f"the sound card '{device}'",
            ["aplay", "--quiet", f"--device={device}", "--", str(wav)],
            deadline=duration + _PLAYBACK_MARGIN,
            cancel=cancel,
        )
    except SpeechError as error:
        raise SpeechError(f"{error}; `aplay -L` lists the devices") from None


def speak(
    text: str,
    voice: Voice = DEFAULT_VOICE,
    *,
    device: str = "default",
    keep: Path | None = None,
    cancel: Event | None = None,
) -> None:
    """Says `text` and returns when it is said. The sound is copied to `keep` even if it cannot be played."""
    with TemporaryDirectory(prefix="scene_describer_") as folder:
        wav = Path(folder, "speech.wav")
        synthesize(text, wav, voice, cancel)
        if cancel and cancel.is_set():
            return
        if keep:
            shutil.copyfile(wav, keep)
        play(wav, device, cancel)
