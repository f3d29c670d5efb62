import numpy as np
import pytest
from support.recordings import CAMERA, CAMERA_YAML, COLOR, MILLIMETRES, encoded, write_folder, write_tum

from scene_describer.core.errors import InputError
from scene_describer.sensors.sources import open_source


def test_stills_come_in_natural_order_with_no_stamps(tmp_path):
    write_folder(tmp_path, ["10", "9"])
    (tmp_path / "rgb").rename(tmp_path / "RGB")
    (tmp_path / "RGB/9.png").rename(tmp_path / "RGB/9.PNG")
    for litter in ("._9.png", "Thumbs.db"):
        (tmp_path / "RGB" / litter).write_text("litter")
    frames = list(open_source(tmp_path))
    assert [(frame.name, frame.stamp, frame.camera) for frame in frames] == [
        ("9", None, CAMERA),
        ("10", None, CAMERA),
    ]
    np.testing.assert_array_equal(frames[0].color, COLOR)
    np.testing.assert_allclose(frames[0].depth, MILLIMETRES / 1000, rtol=1e-6)
    np.testing.assert_allclose(
        next(iter(open_source(tmp_path, depth_scale=500))).depth, MILLIMETRES / 500, rtol=1e-6
    )


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("depth/1.png", None, "no depth image named 1"),
        ("depth/1.png", b"", "not an image"),
        ("depth/1.png", encoded(MILLIMETRES)[:500], "cannot be decoded"),
        ("depth/1.png", encoded(MILLIMETRES * 0), "empty"),
        ("depth/1.png", encoded(COLOR), "16-bit"),
        ("depth/1.png", encoded(MILLIMETRES[:, :40]), "not registered"),
        ("rgb/1.png", encoded(MILLIMETRES), "depth image, where"),
        ("rgb/1.jpg", encoded(COLOR, ".jpg"), "both frame 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_frame_spares_the_others(tmp_path, file, content, cause):
    path = write_folder(tmp_path) / file
    path.unlink() if content is None else path.write_bytes(content)
    broken, whole = open_source(tmp_path).pending()
    with pytest.raises(InputError, match=cause):
        broken.load()
    assert whole.load().name == "2"


def test_a_depth_calibration_registers_the_depth(tmp_path):
    write_folder(tmp_path)
    (tmp_path / "depth/1.png").write_bytes(encoded(np.full((48, 64), 1000, np.uint16)))
    (tmp_path / "depth_camera.yaml").write_text(
        CAMERA_YAML + "translation: [0, 0, 0.05]\nrotation: [0, 0, 0, 1]"
    )
    assert next(iter(open_source(tmp_path))).depth[24, 32] == pytest.approx(1.05)


@pytest.mark.parametrize(
    "rewrite",
    [
        str,
        lambda text: "\ufeffMy recording\r\n" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace(" ", ",") + ",\n",
        lambda text: text.replace(" ", "\t").replace("/", "\\"),
        lambda text: "\n".join(reversed(text.splitlines())),
    ],
)
def test_a_tum_index_as_people_save_it(tmp_path, rewrite):
    for index in write_tum(tmp_path).glob("*.txt"):
        index.write_bytes(rewrite(index.read_text()).encode())
    frames = list(open_source(tmp_path))
    assert [(frame.name, frame.stamp) for frame in frames] == [
        ("100.000000", 100.0), ("100.100000", 100.1), ("100.200000", 100.2),
    ]  # fmt: skip
    np.testing.assert_allclose(frames[2].depth, MILLIMETRES / 5000, rtol=1e-6)


def test_a_public_tum_recording_needs_no_calibration_file(tmp_path):
    (write_tum(tmp_path) / "camera.yaml").unlink()
    with pytest.raises(InputError, match=r"camera\.yaml is missing"):
        open_source(tmp_path)
    index = tmp_path / "rgb.txt"
    index.write_text("# file: 'rgbd_dataset_freiburg3_cabinet.bag'\n" + index.read_text())
    assert next(iter(open_source(tmp_path))).camera.fx == pytest.approx(53.54)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no images"),
        ("5.0 depth/a.png", "no stamp"),
        ("100,1 depth/a.png", "line 1"),
        ("1 a.png\noops", "line 2"),
    ],
)
def test_a_bad_tum_index(tmp_path, text, cause):
    (write_tum(tmp_path) / "depth.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        open_source(tmp_path)


def test_a_path_that_holds_no_recording(tmp_path):
    for path, cause in ((tmp_path / "absent", "no such file"), (tmp_path, "not a folder with rgb/")):
        with pytest.raises(InputError, match=cause):
            open_source(path)
    (tmp_path / "rgb").mkdir()
    with pytest.raises(InputError, match="must both be there"):
        open_source(tmp_path)
