"""What is fetched or worked out once, and where it is kept."""

import logging
import os
from pathlib import Path

from scene_describer.core.errors import InputError

_log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scene_describer"


def hub_file(repository: str, name: str) -> Path:
    """A file of a Hugging Face model. It is downloaded, with a progress bar, unless it is cached."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(repository, name)
    if isinstance(cached, str):
        return Path(cached)
    _log.info("Downloading %s from %s; this happens once.", name, repository)
    try:
        return Path(hf_hub_download(repository, name))
    except Exception as error:  # The hub's HTTP client raises types of its own.
        raise InputError(
            f"cannot download {name} from {repository} ({type(error).__name__});"
            " connect once, or give the path of a local copy"
        ) from error
