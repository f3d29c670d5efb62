"""When the room is worth describing unasked."""

import math

from scene_describer.core.scene import ChangeKind, Scene, View, Visibility

_BLIND_SECONDS = 3.0
"""For this long a dark or covered camera is borne in silence."""
_NEW_KINDS = 3
"""A view with this many kinds of object that no description has met is worth one of its own."""


class SpeakingPolicy:
    """Describes a room once. Times are seconds on any steady clock."""

    def __init__(self) -> None:
        self._known: set[str] | None = None
        """The labels of all that was there when this room was described; None before that."""
        self._described_at = -math.inf
        self._blind_since: float | None = None
        self._said_blind = False

    def is_news(self, scene: Scene, now: float) -> bool:
        """Whether this scene should be described in full."""
        if scene.view is not View.CLEAR:
            self._blind_since = now if self._blind_since is None else self._blind_since
            return not self._said_blind and now - self._blind_since >= _BLIND_SECONDS
        self._blind_since, self._said_blind = None, False
        if any(change.kind is ChangeKind.NEW_ROOM for change in scene.changes):
            self._known = None
        if self._known is None:
            return True
        # What has just appeared is reported as a change.
        self._known |= {change.subject.label for change in scene.changes if change.subject}
        in_view = {
            one.label for one in scene.objects if not one.doubtful and one.visibility is Visibility.VISIBLE
        }
        new = in_view - self._known
        return bool(new) if not self._known else len(new) >= max(_NEW_KINDS, len(in_view) / 2)

    def is_due(self, period: float, now: float) -> bool:
        return now - self._described_at >= period

    def described(self, scene: Scene, now: float) -> None:
        self._described_at = now
        if scene.view is View.CLEAR:
            self._known = (self._known or set()) | {one.label for one in scene.objects if not one.doubtful}
        else:
            self._said_blind = True
