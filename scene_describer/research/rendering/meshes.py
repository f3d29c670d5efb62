"""Textured triangles, and furniture from Debian's sweethome3d-furniture. Up is z, and fronts face -y."""

import re
import tempfile
import zipfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePosixPath

import cv2
import numpy as np
import open3d
from scipy.spatial.transform import Rotation

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError

LIBRARY = Path("/usr/share/sweethome3d/furniture")
TEXTURE_SIDE = 256

_LICENCES = {
    "BlendSwap-CC-0": "CC0 1.0",
    "BlendSwap-CC-BY": "CC BY 3.0",
    "KatorLegaz": "CC BY 3.0 US",
    "Reallusion": "CC BY 3.0 US",
    "Scopia": "CC BY 3.0",
}
_Y_UP_TO_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one material. Each array has a row for each triangle, and in it one for each corner."""

    corners: Array
    normals: Array
    uvs: Array
    texture: Array
    """Square RGB uint8, TEXTURE_SIDE wide."""
    glow: float = 0.0

    def placed(self, position: Array, yaw: float) -> "Part":
        turn = Rotation.from_euler("z", yaw).as_matrix().T
        return replace(self, corners=self.corners @ turn + position, normals=self.normals @ turn)


@dataclass(frozen=True, eq=False)
class Model:
    """Centred on the z axis, and standing on z = 0."""

    parts: tuple[Part, ...]
    size: Array
    credit: str = ""


def plain(color: Array | tuple[int, int, int]) -> Array:
    return np.full((TEXTURE_SIDE, TEXTURE_SIDE, 3), color, np.uint8)


def panel(
    origin: Array, across: Array, upward: Array, texture: Array, tile: float = 0, glow: float = 0
) -> Part:
    """A rectangle. Its texture repeats every `tile` metres, or else fills it."""
    steps = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]], dtype=float)
    sides = np.array([across, upward])
    normal = np.cross(across, upward)
    normals = np.broadcast_to(normal / np.linalg.norm(normal), (2, 3, 3))
    uvs = steps * (np.linalg.norm(sides, axis=1) / tile if tile else 0.999)
    return Part(origin + steps @ sides, normals, uvs, texture, glow)


def block(low: Array, high: Array, texture: Array) -> list[Part]:
    edges = np.diag(np.subtract(high, low))
    return [
        panel(low + far * edges[axis], edges[axis - 1], edges[axis - 2], texture)
        for axis in range(3)
        for far in (0, 1)
    ]


@cache
def load_model(name: str, size: tuple[float, float, float] | None = None) -> Model:
    """`name` is the library and the model's id in it, such as "Scopia/simple_sofa". `size` stretches it."""
    library, identity = name.split("/")
    path = LIBRARY / f"{library}.sh3f"
    if not path.is_file():
        raise InputError(f"{path} is missing: install Debian's sweethome3d-furniture")
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
        catalogue = archive.read("PluginFurnitureCatalog.properties").decode("unicode_escape")
        (number,) = re.findall(rf"^id#(\d+)=.*#{re.escape(identity)}\s*$", catalogue, re.MULTILINE)
        entry = dict(re.findall(rf"^(\w+)#{number}=(.*?)\s*$", catalogue, re.MULTILINE))
        file = PurePosixPath(entry["model"].lstrip("/"))
        archive.extractall(
            folder, [member for member in archive.namelist() if member.startswith(f"{file.parent}/")]
        )
        loaded = _read(Path(folder, file))
        notes = " ".join(note.read_text("latin-1") for note in Path(folder, file.parent).glob("*LICENSE*"))
    # For many Blend Swap models, the catalogue credits the site and only the licence note names the author.
    author = next(iter(re.findall(r'downloading ".*" by (.*\w)', notes)), entry["creator"])
    turn = _Y_UP_TO_Z_UP @ np.array(entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), float).reshape(
        3, 3
    )
    parts = [_part(info.mesh, loaded.materials[info.material_idx], turn) for info in loaded.meshes]
    points = np.concatenate([part.corners.reshape(-1, 3) for part in parts])
    low, high = points.min(axis=0), points.max(axis=0)
    sides = np.array(size or [float(entry[side]) / 100 for side in ("width", "depth", "height")])
    foot, scale = (*(low + high)[:2] / 2, low[2]), sides / np.maximum(high - low, 1e-9)
    fitted = tuple(replace(part, corners=(part.corners - foot) * scale) for part in parts)
    return Model(fitted, sides, f"{entry['name']} ({name}) by {author}, {_LICENCES[library]}")


def _read(path: Path) -> open3d.visualization.rendering.TriangleMeshModel:
    # A few materials name their texture by a path on the author's computer; it is the image beside them.
    for library, image in zip(path.parent.glob("*.mtl"), sorted(path.parent.glob("*.jpg")), strict=False):
        materials = re.sub(r"map_Kd /.*", f"map_Kd {image.name}", library.read_text("latin-1"))
        library.write_text(materials, "latin-1")
    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        return open3d.io.read_triangle_model(str(path))  # type: ignore[arg-type]  # Its stub lacks the path.


def _part(
    mesh: open3d.geometry.TriangleMesh, material: open3d.visualization.rendering.MaterialRecord, turn: Array
) -> Part:
    if not mesh.has_vertex_normals():
        mesh.compute_vertex_normals()
    triangles = np.asarray(mesh.triangles)
    corners, normals = (
        np.asarray(values)[triangles] @ turn.T for values in (mesh.vertices, mesh.vertex_normals)
    )
    if material.albedo_img is None or not mesh.has_triangle_uvs():
        return Part(corners, normals, np.zeros((len(triangles), 3, 2)), plain(material.base_color[:3] * 255))
    image = np.atleast_3d(np.asarray(material.albedo_img))[..., :3]
    texture = cv2.resize(
        image * np.ones(3, np.uint8), (TEXTURE_SIDE, TEXTURE_SIDE), interpolation=cv2.INTER_AREA
    )
    return Part(corners, normals, np.array(mesh.triangle_uvs).reshape(-1, 3, 2), texture)
