import io
import tarfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest
from support.recordings import write_tum

from scene_describer.core.errors import InputError
from scene_describer.sensors import archives
from scene_describer.sensors.sources import open_source


@pytest.fixture
def published(tmp_path, monkeypatch):
    """The file that a local stand-in for TUM's server gives for tum:fr1_xyz."""
    path = tmp_path / "site/freiburg1/rgbd_dataset_freiburg1_xyz.tgz"
    path.parent.mkdir(parents=True)
    with tarfile.open(path, "w:gz") as archive:
        archive.add(write_tum(tmp_path / "recording"), "rgbd_dataset_freiburg1_xyz")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    ) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(archives, "TUM_SITE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield path
        server.shutdown()


def cached_files(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_recording_is_downloaded_once(published):
    assert [frame.stamp for frame in open_source("tum:fr1_xyz")] == [100.0, 100.1, 100.2]
    published.unlink()
    assert open_source(f"{archives.TUM_SITE}/freiburg1/{published.name}").count == 3


@pytest.mark.parametrize("kept", [0, 5000, -4])
def test_a_download_that_is_cut_short_leaves_nothing_and_can_be_repeated(published, tmp_path, kept):
    whole = published.read_bytes()
    published.write_bytes(whole[:kept])
    with pytest.raises(InputError, match="cannot be downloaded"):
        open_source("tum:fr1_xyz")
    assert cached_files(tmp_path) == []
    published.write_bytes(whole)
    assert open_source("tum:fr1_xyz").count == 3


def test_an_unknown_recording(published):
    for name, cause in (("tum:fr1_nothing", "404"), ("tum:xyz", "tum:fr1_xyz")):
        with pytest.raises(InputError, match=cause):
            open_source(name)


def test_an_archive_stays_inside_its_folder_and_under_the_limit(published, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
        with pytest.raises(InputError, match="over the limit"):
            open_source("tum:fr1_xyz")
    with tarfile.open(published, "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("../../escaped"), io.BytesIO())
    with pytest.raises(InputError, match="outside the archive"):
        open_source("tum:fr1_xyz")
    assert cached_files(tmp_path) == []
