"""An object layout: COCO categories and their boxes in one image."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import TypeAlias

from scene_describer.core.errors import InputError

CATEGORIES = (
    "person", "bicycle", "car", "motorcycle", "airplane", "bus", "train", "truck", "boat", "traffic light",
    "fire hydrant", "stop sign", "parking meter", "bench", "bird", "cat", "dog", "horse", "sheep", "cow",
    "elephant", "bear", "zebra", "giraffe", "backpack", "umbrella", "handbag", "tie", "suitcase", "frisbee",
    "skis", "snowboard", "sports ball", "kite", "baseball bat", "baseball glove", "skateboard", "surfboard",
    "tennis racket", "bottle", "wine glass", "cup", "fork", "knife", "spoon", "bowl", "banana", "apple",
    "sandwich", "orange", "broccoli", "carrot", "hot dog", "pizza", "donut", "cake", "chair", "couch",
    "potted plant", "bed", "dining table", "toilet", "tv", "laptop", "mouse", "remote", "keyboard",
    "cell phone", "microwave", "oven", "toaster", "sink", "refrigerator", "book", "clock", "vase",
    "scissors", "teddy bear", "hair drier", "toothbrush",
)  # fmt: skip

_DARKNET_NAMES = {
    "aeroplane": "airplane", "motorbike": "motorcycle", "sofa": "couch", "pottedplant": "potted plant",
    "diningtable": "dining table", "tvmonitor": "tv",
}  # fmt: skip
"""What YOLO's list of the same categories spells otherwise."""

Box: TypeAlias = tuple[float, float, float, float]

# Detectors and rounding let boxes overhang a little. Far more than this means pixels or another convention.
_MOST_OVERHANG = 0.5


@dataclass(frozen=True)
class LayoutObject:
    category: str
    box: Box
    """Left, top, width and height as shares of the image."""

    @property
    def area(self) -> float:
        return self.box[2] * self.box[3]


Layout: TypeAlias = tuple[LayoutObject, ...]


def layout_object(category: str, box: Box) -> LayoutObject:
    """Check an object from outside, and clip its box to the image."""
    name = " ".join(category.lower().replace("_", " ").split())
    name = _DARKNET_NAMES.get(name, name)
    if name not in CATEGORIES:
        close = [known for known in CATEGORIES if name in known.split()]
        close += get_close_matches(name[:40], CATEGORIES, n=1, cutoff=0.8)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise InputError(f"{category[:40]!r} is not one of COCO's 80 categories{hint}")
    left, top, width, height = box
    right, bottom = left + width, top + height
    if width < 0 or height < 0:
        raise InputError(f"the {name}'s box {list(box)} has a negative width or height")
    near = all(-_MOST_OVERHANG <= edge <= 1 + _MOST_OVERHANG for edge in (left, top, right, bottom))
    if not near or left >= 1 or top >= 1 or right <= 0 or bottom <= 0:
        raise InputError(
            f"the {name}'s box {list(box)} lies outside the image: give left, top, width and height in 0-1"
        )
    left, top = max(left, 0.0), max(top, 0.0)
    return LayoutObject(name, (left, top, min(right, 1.0) - left, min(bottom, 1.0) - top))
