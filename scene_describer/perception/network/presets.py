"""The trade between speed and accuracy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    """Into how many patches a frame is cut. The depth outlines objects, and is far cheaper to read finely."""

    color_patches: int
    depth_patches: int


PRESETS = {"fast": Preset(300, 588), "default": Preset(768, 768), "accurate": Preset(1200, 1200)}
