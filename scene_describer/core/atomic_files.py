"""Files that a kill, a full disk or a second writer cannot leave half written."""

import fcntl
import os
import stat
from contextlib import suppress
from pathlib import Path

from scene_describer.core.errors import InputError

_PRIVATE = 0o600


def replace_file(path: Path, content: bytes) -> None:
    """A link stays a link, and a file keeps its mode and owner. A new one is for its owner alone."""
    path = Path(os.path.realpath(path))
    earlier = path.stat() if path.exists() else None
    if earlier and not stat.S_ISREG(earlier.st_mode):
        raise InputError("it is not a plain file")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial, folder = path.with_name(f"{path.name}.partial"), os.open(path.parent, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems lock no folders.
            fcntl.flock(folder, fcntl.LOCK_EX)
        partial.unlink(missing_ok=True)  # A killed writer's.
        with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, _PRIVATE), "wb") as file:
            file.write(content)
            file.flush()
            if earlier:
                with suppress(PermissionError):
                    os.fchown(file.fileno(), earlier.st_uid, earlier.st_gid)
                with suppress(PermissionError):  # FAT has no modes.
                    os.fchmod(file.fileno(), stat.S_IMODE(earlier.st_mode))
            os.fsync(file.fileno())
        partial.replace(path)
        with suppress(OSError):
            os.fsync(folder)
    finally:
        with suppress(OSError):
            partial.unlink(missing_ok=True)
        os.close(folder)
