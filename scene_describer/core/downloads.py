"""What is fetched or worked out once, and where it is kept."""

import errno
import logging
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from scene_describer.core.errors import InputError

_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)
_log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scene_describer"


def is_writable(folder: Path) -> bool:
    """Creates it if need be. Only an attempt tells, on a read-only mount or for root."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            return True
    except OSError:
        return False


def hub_file(repository: str, name: str) -> Path:
    """A file of a Hugging Face model. It is downloaded, with a progress bar, unless it is cached."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub

    with suppress(OSError):
        if isinstance(cached := hub.try_to_load_from_cache(repository, name), str):
            return Path(cached)
    folder, what = hub.constants.HF_HUB_CACHE, f"cannot download {name} from {repository}"
    elsewhere = "set HF_HOME to a folder that can be written, or give the path of a local copy"
    if not is_writable(Path(folder)):
        raise InputError(f"{what}, because {folder} cannot be written; {elsewhere}")
    _log.info("Downloading %s from %s; this happens once.", name, repository)
    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, name))  # Unlike the download, it tries only once.
        return Path(hub.hf_hub_download(repository, name))
    except Exception as error:  # The hub's HTTP client raises types of its own.
        if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
            raise InputError(f"{what} to {folder}: {error.strerror}; {elsewhere}") from error
        raise InputError(
            f"{what} ({type(error).__name__}); connect once, or give the path of a local copy"
        ) from error
