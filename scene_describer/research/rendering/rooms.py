"""Three furnished rooms, varied by a seed. The camera stands near y = 0 and looks along y."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.research.rendering.interior import picture, shell, window
from scene_describer.research.rendering.meshes import Model, Part, load_model

SIZE = np.array([5.0, 5.0, 2.6])

_FACING = {"back": 0.0, "left": np.pi / 2, "right": -np.pi / 2}
_SOFAS = ("Scopia/simple_sofa", "Scopia/clear_sofa", "BlendSwap-CC-BY/sofa3")
_BEDS = ("Scopia/bed1", "BlendSwap-CC-0/bed2", "BlendSwap-CC-0/bed1")
_DESKS = ("BlendSwap-CC-BY/biurko3", "Scopia/kids_wooden_desk", "BlendSwap-CC-BY/simpleDesk")
_LAMPS = ("Scopia/little_lamp1", "BlendSwap-CC-BY/lamp", "Scopia/little_lamp2")


@dataclass(frozen=True, eq=False)
class Item:
    label: str
    model: Model
    position: Array
    """The middle of its underside."""
    yaw: float = 0.0

    @property
    def box(self) -> Boxes:
        size = self.model.size
        return Boxes(self.position + size * (0, 0, 0.5), size, np.array(self.yaw))

    @property
    def parts(self) -> list[Part]:
        return [part.placed(self.position, self.yaw) for part in self.model.parts]


@dataclass(frozen=True, eq=False)
class FurnishedRoom:
    label: str
    shell: tuple[Part, ...]
    items: tuple[Item, ...]

    @property
    def parts(self) -> list[Part]:
        return [*self.shell, *(part for item in self.items for part in item.parts)]


def furnish(seed: int) -> FurnishedRoom:
    """Seeds take turns at the kinds of room, and each round of them has other furniture."""
    random = np.random.default_rng(seed)
    label, arrange = list(_KINDS.items())[seed % len(_KINDS)]
    return FurnishedRoom(label, tuple(shell(SIZE, random)), tuple(arrange(seed // len(_KINDS) % 3, random)))


def standing(label: str, name: str, x: float, y: float, yaw: float = 0.0) -> Item:
    return Item(label, load_model(name), np.array([x, y, 0.0]), yaw)


def _against(wall: str, along: float, label: str, model: Model | str, height: float = 0.0) -> Item:
    model = load_model(model) if isinstance(model, str) else model
    gap = model.size[1] / 2 + (0.0 if height else 0.04)
    x, y = {"back": (along, SIZE[1] - gap), "left": (gap, along), "right": (SIZE[0] - gap, along)}[wall]
    return Item(label, model, np.array([x, y, height]), _FACING[wall])


def _on(base: Item, label: str, name: str) -> Item:
    return Item(label, load_model(name), base.position + np.array([0, 0, base.model.size[2]]), base.yaw)


def _living_room(variant: int, random: np.random.Generator) -> list[Item]:
    side_table = _against("back", 3.7, "table", load_model("BlendSwap-CC-0/oakTable", (0.6, 0.6, 0.6)))
    stand = _against("right", 3.2, "tv stand", "BlendSwap-CC-BY/tvStand")
    return [
        _against("back", 2.4, "sofa", _SOFAS[variant]),
        _against("back", 2.4, "picture", picture(0.95, 0.65, random), 1.2),
        _against("back", 0.95, "bookshelf", "KatorLegaz/full-bookcase"),
        _against("left", 3.3, "window", window(1.2, 1.2, random), 0.9),
        Item("table", load_model("Scopia/table4", (1.05, 0.55, 0.42)), np.array([2.4, 3.5, 0.0])),
        standing("floor mat", "KatorLegaz/oriental-rug", 2.4, 3.4, np.pi / 2),
        side_table,
        _on(side_table, "lamp", _LAMPS[variant]),
        stand,
        _on(stand, "television", "BlendSwap-CC-0/led_tv"),
    ]


def _bedroom(variant: int, random: np.random.Generator) -> list[Item]:
    night_stand = _against("back", 3.75, "night stand", "BlendSwap-CC-0/bedsideTable2")
    return [
        _against("back", 2.45, "bed", _BEDS[variant]),
        _against("back", 2.45, "picture", picture(0.8, 0.55, random), 1.3),
        _against("back", 0.7, "cabinet", "BlendSwap-CC-BY/wardrobe"),
        _against("left", 3.1, "window", window(1.2, 1.2, random), 0.9),
        _against("right", 3.4, "dresser", "BlendSwap-CC-BY/chest"),
        _against("right", 3.4, "picture", picture(0.6, 0.45, random), 1.25),
        night_stand,
        _on(night_stand, "lamp", _LAMPS[variant]),
    ]


def _office(variant: int, random: np.random.Generator) -> list[Item]:
    desk = _against("back", 2.5, "desk", _DESKS[variant])
    return [
        desk,
        _on(desk, "monitor", "Scopia/tv"),
        standing("chair", "Scopia/office_chair", 2.3, 3.9, 2.4),
        _against("back", 1.0, "bookshelf", "KatorLegaz/full-bookcase"),
        _against("back", 3.9, "window", window(1.1, 1.1, random), 0.95),
        _against("left", 3.3, "sofa", _SOFAS[variant]),
        _against("left", 3.3, "picture", picture(0.8, 0.55, random), 1.25),
        _against("right", 3.6, "cabinet", "BlendSwap-CC-0/bookcase"),
    ]


_KINDS: dict[str, Callable[[int, np.random.Generator], list[Item]]] = {
    "living room": _living_room,
    "bedroom": _bedroom,
    "office": _office,
}
