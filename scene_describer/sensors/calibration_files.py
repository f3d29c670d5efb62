"""Calibration files, whichever tool wrote them, as one mapping of fields."""

import json
import re
from collections.abc import Mapping, Sequence
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with, read_bytes, read_text, user_path
from scene_describer.sensors.calibration import checked_camera, usable_matrix
from scene_describer.sensors.number_tables import number_rows

Fields = Mapping[str, Any]
Size = tuple[int, int]

MATRIX_KEYS = ("camera_matrix", "k", "intrinsic_matrix", "cameramatrix", "m_calibrationcolorintrinsic")
_LENS_KEYS = ("distortion_coefficients", "d", "distcoeffs", "dist_coeffs", "coeffs")
_SIDE_KEYS = [(f"image_{side}", side, side[0], f"m_color{side}") for side in ("width", "height")]
_YAML_KEY = re.compile(rf"\b({'|'.join(MATRIX_KEYS)}|fx)\"?:", re.IGNORECASE)
_MAX_TEXT_BYTES = 65536
_MAX_DATA_BYTES = 32 << 20  # Record3D's JSON holds every pose too, and YCB-Video's .mat a vertex map.
_MAX_NESTING = 16  # Brackets. Scanning takes time in the square of their depth.
_NOT_A_CALIBRATION = "not a camera calibration: it needs camera_matrix, or fx, fy, cx and cy"


class _Loader(yaml.SafeLoader):
    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Merge keys are left unknown, because a few lines of them can fill any memory."""

    def fetch_flow_collection_start(self, kind: Any) -> None:
        if self.flow_level > _MAX_NESTING:
            raise yaml.YAMLError("its brackets are nested too deeply")
        super().fetch_flow_collection_start(kind)


_Loader.yaml_constructors = {
    **yaml.SafeLoader.yaml_constructors,
    "tag:yaml.org,2002:opencv-matrix": yaml.SafeLoader.construct_yaml_map,
}


def read_camera(path: str | PathLike[str]) -> Camera:
    """From a calibration file that gives the image size: ROS's or OpenCV's YAML, or Open3D's JSON."""
    file = user_path("the calibration", path)
    with errors_prefixed_with(file):
        return camera_from_fields(read_fields(file))


def read_fields(path: Path) -> dict[str, Any]:
    """The file's values by their keys, in lower case. A bare matrix is under `k`."""
    if not path.exists() and re.fullmatch(r"[-+.\deE]+([\s,;]+[-+.\deE]+)+\s*", str(path)):
        return _bare_matrix(str(path))
    if path.suffix.lower() == ".mat":
        return _matlab_fields(read_bytes(path, _MAX_DATA_BYTES))
    is_json = path.suffix.lower() == ".json"
    text = read_text(path, _MAX_DATA_BYTES if is_json else _MAX_TEXT_BYTES).rstrip("\0")
    if settings := re.findall(r"^(m_\w+) *=(.*)", text, re.MULTILINE):  # ScanNet's _info.txt.
        return {key.lower(): value.split() for key, value in settings}
    if not is_json and path.suffix.lower() not in (".yaml", ".yml") and not _YAML_KEY.search(text):
        return _bare_matrix(text)
    try:
        if is_json:
            document = json.loads(text)
        else:  # OpenCV's first line is not YAML.
            document = next(yaml.load_all(re.sub(r"(?m)^%YAML[: ].*", "", text), _Loader), None)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        problem = " ".join(str(error).split())[:200]
        raise InputError(f"not valid {'JSON' if is_json else 'YAML'}: {problem}") from None
    if not isinstance(document, Mapping):
        raise InputError(_NOT_A_CALIBRATION)
    fields = _lowered(document)
    return _lowered(fields["camera"]) if isinstance(fields.get("camera"), Mapping) else fields


def stated_size(fields: Fields) -> Size | None:
    if not any(key in fields for keys in _SIDE_KEYS for key in keys):
        return None
    width, height = (numbers_of(fields, keys, 1)[0] for keys in _SIDE_KEYS)
    if not (width.is_integer() and height.is_integer()):
        raise InputError(f"the image size {width}x{height} is not in whole pixels")
    return int(width), int(height)


def camera_from_fields(fields: Fields, image_size: Size | None = None) -> Camera:
    """`image_size` serves a calibration that states none."""
    matrix, rectified = matrix_of(fields), False
    if matrix[0] in (0, 1) and fields.keys() & {"projection_matrix", "p"}:
        matrix, rectified = usable_matrix(matrix, numbers_of(fields, ("projection_matrix", "p"), 12))
    size = stated_size(fields) or image_size
    if size is None:
        raise InputError("image_width is missing")
    return checked_camera(*size, matrix, *(((), "") if rectified else _lens(fields)))


def matrix_of(fields: Fields, keys: Sequence[str] = MATRIX_KEYS) -> Sequence[float]:
    """K by rows, from its four numbers, or from a 3x3, 3x4 or 4x4 matrix by rows or by columns."""
    if "fx" in fields and not fields.keys() & keys:
        names = (("fx",), ("fy",), ("cx", "ppx"), ("cy", "ppy"))
        numbers = [numbers_of(fields, name, 1)[0] for name in names]
    else:
        numbers = numbers_of(fields, keys)
    if len(numbers) == 4:
        fx, fy, cx, cy = numbers
        return [fx, 0, cx, 0, fy, cy, 0, 0, 1]
    if len(numbers) not in (9, 12, 16):
        raise InputError(f"the camera matrix has {len(numbers)} numbers, instead of 9 or fx, fy, cx, cy")
    matrix = np.reshape(numbers, (-1, 3 if len(numbers) == 9 else 4))[:3, :3]
    matrix = matrix if matrix[:2, 2].any() else matrix.T
    if np.tril(matrix, -1).any() and np.isfinite(matrix).all():
        raise InputError("the camera matrix is not of the form fx 0 cx, 0 fy cy, 0 0 1")
    return matrix.ravel().tolist()


def numbers_of(fields: Fields, keys: Sequence[str], count: int | None = None) -> list[float]:
    """The number, list, rows or `data` under the first of `keys` that is there."""
    key = next((key for key in keys if key in fields), None)
    if key is None:
        raise InputError(f"{keys[0]} is missing")
    value = _lowered(fields[key]).get("data") if isinstance(fields[key], Mapping) else fields[key]
    rows: list[Any] = value if isinstance(value, list) else [value]
    try:
        numbers = [float(item) for row in rows[:32] for item in (row if isinstance(row, list) else [row])]
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{key} holds something that is not a number") from None
    if count is not None and len(numbers) != count:
        raise InputError(f"{key} has {len(numbers)} numbers instead of {count}")
    return numbers


def _lens(fields: Fields) -> tuple[list[float], str]:
    model = next(
        (name for key in ("distortion_model", "type") if isinstance(name := fields.get(key), str)), ""
    )
    if fields.get("fisheye_model") == 1:
        model = "fisheye"
    if keys := [key for key in _LENS_KEYS if fields.get(key)]:
        return numbers_of(fields, keys), model
    names = (
        ("k1", "k2", "k3", "k4") if "k4" in fields and "p1" not in fields else ("k1", "k2", "p1", "p2", "k3")
    )
    return [numbers_of(fields, [name], 1)[0] if name in fields else 0.0 for name in names], model


def _bare_matrix(text: str) -> dict[str, Any]:
    rows = number_rows(text)
    if not rows:
        raise InputError(_NOT_A_CALIBRATION)
    if len(set(map(len, rows))) > 1:
        raise InputError("the matrix's rows differ in length; write decimals with a point")
    return {"k": rows}


def _matlab_fields(content: bytes) -> dict[str, Any]:
    from scipy.io import loadmat

    try:
        names = ("intrinsic_matrix", "factor_depth", "rotation_translation_matrix")
        values = loadmat(BytesIO(content), variable_names=names)
        return {name: values[name].tolist() for name in names if name in values}
    except Exception as error:  # SciPy's reader raises half a dozen unrelated types.
        raise InputError(f"not a MATLAB file: {error}") from None


def _lowered(fields: Mapping[Any, Any]) -> dict[str, Any]:
    """ORB-SLAM's `Camera.fx` becomes `fx`."""
    return {re.sub(r"^camera1?\.", "", str(key).strip().lower()): value for key, value in fields.items()}
