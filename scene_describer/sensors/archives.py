"""Downloads a recording once, and unpacks it into the user's cache."""

import hashlib
import logging
import re
import shutil
import tarfile
import zlib
from gzip import GzipFile
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import urlopen

from tqdm import tqdm

from scene_describer.core.downloads import cache_folder, is_writable
from scene_describer.core.errors import InputError

TUM_SITE = "https://cvg.cit.tum.de/rgbd/dataset"
MAX_UNPACKED_BYTES = 8 << 30
MAX_FILES = 100_000
_TIMEOUT = 30  # Seconds of silence from the server.

_log = logging.getLogger(__name__)


def is_remote(source: str) -> bool:
    return source.lower().startswith(("http://", "https://", "tum:"))


def fetch_recording(source: str) -> Path:
    """The folder of a .tgz on the web. A failed download leaves nothing behind."""
    url = _tum_url(source) if source.lower().startswith("tum:") else source
    cache = cache_folder() / "recordings"
    folder = cache / hashlib.sha256(url.encode()).hexdigest()[:16]
    if not folder.is_dir():
        if not is_writable(cache):
            raise InputError(f"{cache} cannot be written; set XDG_CACHE_HOME to a folder that can")
        _log.info("Downloading %s to %s; this happens once.", url, folder)
        with TemporaryDirectory(dir=cache) as scratch:
            _download(url, Path(scratch, "recording")).rename(folder)
    return folder


def _tum_url(source: str) -> str:
    name = re.fullmatch(r"tum:(?:rgbd_dataset_)?fr(?:eiburg)?([123])[_/](\w+)", source.lower())
    if name is None:
        raise InputError(f"{source} does not name a TUM recording, as tum:fr1_xyz does")
    return f"{TUM_SITE}/freiburg{name[1]}/rgbd_dataset_freiburg{name[1]}_{name[2]}.tgz"


def _download(url: str, folder: Path) -> Path:
    folder.mkdir()
    try:
        with (
            urlopen(url, timeout=_TIMEOUT) as response,
            tqdm.wrapattr(response, "read", total=response.length, leave=False) as stream,
        ):
            _unpack(GzipFile(fileobj=stream), folder)
    except (OSError, EOFError, ValueError, HTTPException, tarfile.TarError, zlib.error) as error:
        raise InputError(f"{url} cannot be downloaded as a .tgz: {error}") from None
    entries = list(folder.iterdir())
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else folder


def _unpack(stream: Any, folder: Path) -> None:
    """Writes plain files only, and only inside the folder."""
    total = 0
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for count, member in enumerate(archive, 1):
            total += member.size
            if total > MAX_UNPACKED_BYTES or count > MAX_FILES:
                raise InputError(
                    f"it is over the limit of {MAX_UNPACKED_BYTES >> 30} GB or {MAX_FILES} files"
                )
            name = PurePosixPath(member.name)
            if name.is_absolute() or ".." in name.parts:
                raise InputError(f"its entry {member.name!r} points outside the archive")
            if member.isfile() and (content := archive.extractfile(member)):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / name).open("wb") as file:
                    shutil.copyfileobj(content, file)
    stream.read(1 << 20)  # gzip checks its length and checksum only at the very end.
