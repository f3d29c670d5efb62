import os
import socket
import subprocess
import sys

import pytest

PROGRAM = "from scene_describer.core.downloads import hub_file; hub_file('nobody/nothing', 'weights')"


@pytest.mark.parametrize(("writable", "advice"), [(True, "connect once"), (False, "set HF_HOME")])
def test_a_download_that_cannot_work_fails_once_with_its_own_remedy(tmp_path, writable, advice):
    with socket.socket() as deaf:  # Bound, but not listening.
        deaf.bind(("127.0.0.1", 0))
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path) if writable else "/proc/self/hub",
            "no_proxy": "127.0.0.1",
        }
        errors = subprocess.run(
            [sys.executable, "-c", PROGRAM], env=os.environ | settings, capture_output=True, text=True
        ).stderr
    assert advice in errors.splitlines()[-1]
    assert "Retrying" not in errors
