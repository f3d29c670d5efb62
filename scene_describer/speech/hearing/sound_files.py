"""A sound file of any usual format, as the samples that the recogniser takes."""

from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError, require_extra

RATE = 16000
"""Samples a second, of one channel, as floats from -1 to 1."""
MAX_SECONDS = 600
_FORMATS = "wav,w64,aiff,caf,au,flac,ogg,mp3,aac,mov,matroska,amr,asf"
"""FFmpeg's names. It also reads playlists, which would have it open other files and addresses."""


def read_sound(path: Path) -> Array:
    require_extra("listen", "av")
    import av

    resampler, pieces, count = av.AudioResampler("flt", "mono", RATE), [np.zeros(0, np.float32)], 0
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", options={"format_whitelist": _FORMATS}, metadata_errors="ignore") as sound,
        ):
            if not sound.streams.audio:
                raise InputError(f"{path}: this file has no sound track")
            # A recording that was cut off ends in a broken packet.
            packets = (one for one in sound.demux(audio=0) if not one.is_corrupt)
            for frame in (frame for packet in packets for frame in packet.decode()):
                pieces += [one.to_ndarray()[0] for one in resampler.resample(frame)]
                count += frame.samples
                if count > MAX_SECONDS * frame.sample_rate:
                    raise InputError(f"{path}: the sound is longer than the limit of {MAX_SECONDS} s")
    except av.FFmpegError:
        raise InputError(
            f"{path}: this is no sound file, or a damaged one; give WAV, FLAC, Ogg, MP3, M4A or WebM"
        ) from None
    samples = np.nan_to_num(np.concatenate(pieces), posinf=0, neginf=0)
    return samples / max(1.0, np.abs(samples).max(initial=0))  # Some programs write floats up to 32767.
