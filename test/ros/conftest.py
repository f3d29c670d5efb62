import os
from itertools import count

import pytest
from support.ros_world import World

from scene_describer.ros.tools.observer import observing

_DOMAINS = count(os.getpid() * 37)


@pytest.fixture
def world(monkeypatch, tmp_path_factory):
    """Real DDS on localhost, in a domain that no neighbouring test uses."""
    monkeypatch.setenv("ROS_DOMAIN_ID", str(20 + next(_DOMAINS) % 80))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path_factory.mktemp("runtime")))
    # Few tests start the speech node, which the language node would wait for.
    monkeypatch.setattr("scene_describer.ros.runtime.held_publisher.SILENCE_TIMEOUT", 0)
    with observing("test") as observer:
        world = World(observer)
        yield world
        world.close()
