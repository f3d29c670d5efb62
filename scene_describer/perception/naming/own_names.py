"""Gives objects the names that a user has listed."""

import logging
import queue
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene, SceneObject, Visibility
from scene_describer.geometry.roll import quarter_turns
from scene_describer.perception.naming.own_names_matcher import Match, NameMatcher
from scene_describer.perception.naming.siglip import Siglip, crop

MAX_NAMES = 100
MAX_NAME_LENGTH = 60

_MAX_WAITING = 4
_MAX_PER_FRAME = 30
_MAX_REMEMBERED = 2000
_MIN_SIDE = 16
_CUT_OFF_OBSERVATIONS = 4
"""Observations for which an object that the image's edge cuts may wait for a better view."""

_log = logging.getLogger(__name__)


class OwnNames:
    """Appearance at each tracked object once. SigLIP loads and runs on a thread of its own.

    With `wait`, `apply` blocks until the frame's objects are named; without it, names arrive in later frames.
    `on_named(id, name, confidence)` is called from `apply` when a tracked object gets a name.
    """

    def __init__(
        self,
        names: Sequence[str],
        model: Path | None = None,
        wait: bool = False,
        device: str = "auto",
        on_named: Callable[[int, str, float], None] | None = None,
    ) -> None:
        self._names = clean_names(names)
        if not find_spec("transformers"):
            raise InputError(
                "own names need transformers: install scene_describer with its extra [own-names]"
            )
        self.problem = ""
        """Why no names are given, if the model could not be loaded or run."""
        self._wait, self._on_named = wait, on_named
        self._observations: OrderedDict[int, int] = OrderedDict()
        self._pending: dict[int, Future[Match | None]] = {}
        self._verdicts: dict[int, Match | None] = {}
        self._crops: queue.SimpleQueue[tuple[Array, Future[Match | None]] | None] = queue.SimpleQueue()
        self._worker = threading.Thread(
            target=self._work, args=(model, device), name="own-names", daemon=True
        )

    def apply(self, frame: Frame, scene: Scene) -> Scene:
        """The scene with its objects renamed. It must already be tracked, unless the frame is a still."""
        still = frame.stamp is None
        if still:
            self.forget()
        due = [item for item in scene.objects if self._is_due(item, scene, still)]
        room = _MAX_PER_FRAME if self._wait else _MAX_WAITING - len(self._pending)
        for item in sorted(due, key=lambda one: -one.box2d[2] * one.box2d[3])[:room]:
            self._submit(item.id, np.rot90(crop(frame.color, item.box2d), quarter_turns(scene.up)).copy())
        for identity in [identity for identity, job in self._pending.items() if self._wait or job.done()]:
            match = self._verdicts[identity] = self._pending.pop(identity).result()
            if match and self._on_named and not still:
                self._on_named(identity, match.name, match.confidence)
        if self._wait and self.problem:
            raise InputError(self.problem)
        changes = (
            replace(one, subject=self._renamed(one.subject)) if one.subject else one for one in scene.changes
        )
        renamed = replace(scene, objects=tuple(map(self._renamed, scene.objects)), changes=tuple(changes))
        if still:
            self.forget()
        return renamed

    def forget(self) -> None:
        """Call this when ids start to mean other objects, as after loading a memory."""
        for job in self._pending.values():
            job.cancel()
        for table in (self._observations, self._pending, self._verdicts):
            table.clear()

    def close(self) -> None:
        self.forget()
        self._crops.put(None)
        if self._worker.is_alive():
            self._worker.join(timeout=2)

    def _is_due(self, item: SceneObject, scene: Scene, still: bool) -> bool:
        left, top, width, height = item.box2d
        if item.visibility is not Visibility.VISIBLE or min(width, height) < _MIN_SIDE or item.kind.is_person:
            return False
        count = self._observations[item.id] = self._observations.pop(item.id, 0) + 1
        if len(self._observations) > _MAX_REMEMBERED:
            self._verdicts.pop(self._observations.popitem(last=False)[0], None)
        if item.id in self._verdicts or item.id in self._pending or item.name in self._names:
            return False
        whole = min(left, top, scene.image_size[0] - left - width, scene.image_size[1] - top - height) > 4
        # A live node passes over regions that last a single frame.
        return still or count >= ((1 if self._wait else 2) if whole else _CUT_OFF_OBSERVATIONS)

    def _submit(self, identity: int, image: Array) -> None:
        if self._worker.ident is None:
            self._worker.start()
        self._pending[identity] = Future()
        self._crops.put((image, self._pending[identity]))

    def _renamed(self, item: SceneObject) -> SceneObject:
        match = self._verdicts.get(item.id)
        if match is None:
            return item
        confidence = max(item.confidence, match.confidence)
        return replace(item, label=match.name, name=match.name, confidence=confidence, parent=item.kind.name)

    def _work(self, model: Path | None, device: str) -> None:
        matcher = None
        for image, job in iter(self._crops.get, None):
            if not job.set_running_or_notify_cancel():
                continue
            match = None
            try:
                if not self.problem:
                    matcher = matcher or NameMatcher(self._names, Siglip(model, device))
                    match = matcher.match(image)
            except Exception as error:  # Whatever went wrong, the frame loop must get its answer.
                self.problem = f"own names are off: {error}".splitlines()[0]
                if not self._wait:
                    _log.error("%s", self.problem)
            job.set_result(match)


def clean_names(names: Sequence[str]) -> tuple[str, ...]:
    """Without blanks, articles and repeats. An entry may itself be a list, split by commas or lines."""
    if len(names) > 10 * MAX_NAMES or sum(map(len, names)) > 10 * MAX_NAMES * MAX_NAME_LENGTH:
        raise InputError(f"the list of own names is too long; the limit is {MAX_NAMES} names")
    cleaned: dict[str, str] = {}
    for entry in re.split(r"[,;\r\n]", "\n".join([names] if isinstance(names, str) else names)):
        name = re.sub(r"(?i)^(an?|the) ", "", " ".join(entry.replace("_", " ").split()).strip("\"'"))
        if len(name) > MAX_NAME_LENGTH or not name.isprintable():
            raise InputError(f"own name {name[:70]!r} is not text of at most {MAX_NAME_LENGTH} characters")
        if name:
            cleaned.setdefault(
                name.lower(), name.lower() if name.istitle() or name == name.capitalize() else name
            )
    if not 0 < len(cleaned) <= MAX_NAMES:
        raise InputError(f"there are {len(cleaned)} own names; list from 1 to {MAX_NAMES}")
    return tuple(cleaned.values())
