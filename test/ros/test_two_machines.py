"""A robot and a workstation as two network namespaces, joined only by a link that loses packets."""

import os
import re
import shutil
import subprocess
import time

import pytest

from scene_describer.ros.camera.presets import PLAYER_TOPICS
from scene_describer.ros.tools.processes import NodeProcesses

LOSSY = """
table netdev lossy {
  chain arriving {
    type filter hook ingress device "wire" priority 0;
    numgen random mod 100 < 2 counter drop
  }
}
"""


def run(command, **options):
    return subprocess.run(command.split(), check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture
def hosts():
    names = [f"scene_describer_{role}_{os.getpid()}" for role in ("robot", "remote")]
    if not shutil.which("nft") or subprocess.run(["ip", "netns", "add", names[0]], check=False).returncode:
        pytest.skip("network namespaces need root, iproute2 and nftables")
    try:
        run(f"ip netns add {names[1]}")
        run(f"ip link add wire netns {names[0]} type veth peer name wire netns {names[1]}")
        for number, name in enumerate(names, 1):
            run(f"ip -n {name} address add 192.0.2.{number}/24 dev wire")
            run(f"ip -n {name} link set wire up")
            run(f"ip -n {name} link set lo up")
            run(f"ip -n {name} route add 224.0.0.0/4 dev wire")
            run(f"ip netns exec {name} nft -f -", input=LOSSY)
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], check=False)


def test_the_robot_speaks_what_the_workstation_sees(hosts, tmp_path, monkeypatch):
    # Each namespace reaches only the other, and UDP alone keeps shared memory from bypassing the link.
    monkeypatch.delenv("ROS_LOCALHOST_ONLY", raising=False)
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "")
    monkeypatch.setenv("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    robot, remote = (["ip", "netns", "exec", name] for name in hosts)
    log = tmp_path / "log"
    with log.open("w") as file, NodeProcesses("robot", file) as nodes:
        nodes.start("player", {"loop": True}, robot)
        nodes.start("rgbd_sync", {**PLAYER_TOPICS, "compress": True}, robot)
        nodes.start("speech", {"device": "null", "wav_folder": str(tmp_path)}, robot)
        nodes.start("perception", {}, remote)
        nodes.start("language", {"mode": "periodic", "period": 1.5}, remote)
        end = time.monotonic() + 120
        while not (tmp_path / "speech_02.wav").exists() and time.monotonic() < end and not nodes.dead():
            time.sleep(0.2)
    assert (tmp_path / "speech_02.wav").exists(), log.read_text()
    assert "sofa" in log.read_text()
    assert int(re.search(r"packets (\d+)", run(f"ip netns exec {hosts[1]} nft list ruleset"))[1]) > 10
