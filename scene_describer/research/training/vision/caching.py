"""What a network has computed stays on disk, where an interrupted run finds it again."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array


def cached_array(path: Path, compute: Callable[[], Array]) -> Array:
    if not path.exists():
        unfinished = path.with_suffix(".partial.npy")
        np.save(unfinished, compute().astype(np.float16))
        unfinished.replace(path)
    return np.load(path)
