"""The figures of `scene-describer evaluate live`. Each measure yields rows of a name and a value."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import mean, median

import numpy as np
import psutil
from sensor_msgs.msg import Image
from tqdm import trange
from visualization_msgs.msg import MarkerArray

from scene_describer import msg
from scene_describer.core.scene import ChangeKind
from scene_describer.research.benchmarks.live.bench import Bench
from scene_describer.research.benchmarks.live.malformed import send_malformed
from scene_describer.ros.runtime.base_node import LATCHED

Rows = Iterator[tuple[str, str]]
_STARTS, _CHANGES = 11, 3
_SETTLE, _WINDOW = 20.0, 60.0  # Seconds before, and of, the CPU measurement. It spans a parsed frame.
_PERSON_TIMEOUT, _PERSON_PAUSE = 8.0, 7.0  # Seconds to notice one, and for the view to come to rest.
_WARM_UP_SHARE = 0.1


def start_up(bench: Bench) -> Rows:
    starts, imports = [], []
    for _ in range(_STARTS):
        bench.nodes.stop()
        bench.spin(0.5)
        started = time.monotonic()
        subprocess.run([sys.executable, "-c", "import torch, open3d"], check=True)
        imports.append(time.monotonic() - started)
        starts.append(bench.start())
    yield "Start to first description", f"median {median(starts):.1f} s, worst {max(starts):.1f} s"
    yield "Importing torch and Open3D", f"{median(imports):.1f} s"
    yield "The ratio of the medians", f"{median(starts) / median(imports):.2f}"


def still_scene(bench: Bench) -> Rows:
    bench.spin(_SETTLE)
    before, sent = _cpu_seconds(bench), bench.camera.sent
    bench.spin(_WINDOW)
    yield "Camera", f"{(bench.camera.sent - sent) / _WINDOW:.1f} Hz"
    yield "CPU on a still scene", _cpu_shares(bench, before, _WINDOW)
    delays = []
    for clip in ("box", "still") * _CHANGES:
        bench.camera.clip = clip
        delays.append(bench.wait_for_new_scene())
        bench.spin(4.5)
    yield "From a change to its scene", f"median {median(delays):.2f} s, worst {max(delays):.2f} s"
    yield "Memory of all nodes (RSS)", _memory(bench)
    bench.camera.clip = None
    delay = bench.wait("the report of a dead camera", lambda: bench.observer.fault("rgbd_sync"))
    bench.camera.clip = "still"
    yield "From a dead camera to its report", f"{delay:.1f} s"


def person(bench: Bench) -> Rows:
    """One steps into a view that has been still."""
    bench.camera.add_person()
    delays = []
    for _ in range(2 * _CHANGES):
        bench.camera.clip = "still"
        bench.spin(_PERSON_PAUSE)
        bench.changes.clear()
        bench.camera.clip, started = "person", time.monotonic()
        if bench.observer.wait(
            lambda: any(one.kind == ChangeKind.PERSON_CAME.value for one in bench.changes), _PERSON_TIMEOUT
        ):
            delays.append(time.monotonic() - started)
        bench.spin(1.0)
    bench.camera.clip = "still"
    times = f": median {median(delays):.2f} s, worst {max(delays):.2f} s" if delays else ""
    yield "From a person's arrival to its report", f"{len(delays)} of {2 * _CHANGES} reported{times}"


def walk(bench: Bench, seconds: float) -> Rows:
    """The nodes start afresh on the walk's first frame, so all that they see is new."""
    bench.camera.clip = "walk's start"
    bench.nodes.stop()
    bench.start()
    bench.spin(_PERSON_PAUSE)
    bench.ages.clear()
    bench.stamps.clear()
    bench.changes.clear()
    before, sent, parsed, sizes = _cpu_seconds(bench), bench.camera.sent, _parsed(bench), []
    bench.camera.clip, started = "walk", time.monotonic()
    while (elapsed := time.monotonic() - started) < seconds:
        bench.spin(0.5)
        sizes.append(_megabytes(bench))
    ages = bench.ages or [np.inf]
    yield "Camera on the walk", f"{(bench.camera.sent - sent) / elapsed:.1f} Hz for {elapsed:.0f} s"
    yield "Frames with a scene on `objects`", f"{len(bench.stamps) / elapsed:.1f} Hz"
    yield "Frames parsed", f"{(_parsed(bench) - parsed) / elapsed:.1f} Hz"
    yield "Age of a scene", f"median {median(ages):.3f} s, 95th percentile {np.percentile(ages, 95):.3f} s"
    yield "Changes reported", str(len(bench.changes))
    yield "CPU on the walk", _cpu_shares(bench, before, elapsed)
    yield "Most memory of all nodes (RSS)", f"{max(sizes):.0f} MB"
    yield "At the end", _memory(bench)
    yield "Faults of perception at the end", bench.observer.fault("perception") or "none"
    bench.camera.clip = "still"


def soak(bench: Bench, minutes: int, walk_seconds: float) -> Rows:
    """Every minute has the walk, a rest and a box that comes and goes, and all outputs have a listener."""
    rest = (60 - walk_seconds) / 2
    clips = ("walk", walk_seconds), ("walk's start", rest), ("walk's start with a box", rest)
    for kind, topic in ((MarkerArray, "markers"), (Image, "overlay"), (msg.SceneGraph, "scene_graph")):
        bench.observer.create_subscription(kind, topic, lambda _: None, LATCHED)
    warm_up = max(1, round(minutes * _WARM_UP_SHARE))
    sizes, loads, sent = [], [], bench.camera.sent
    frame_times: dict[str, float] = {}
    for minute in trange(minutes, desc="soak", unit="min"):
        if minute == warm_up:
            bench.ages.clear()
            frame_times.clear()
        samples = []
        for bench.camera.clip, seconds in clips:
            for _ in range(round(seconds * 2)):
                bench.spin(0.5)
                values = bench.observer.values("perception")
                if "frames" in values:  # The first diagnostics may be from before the first frame.
                    frame_times[values["frames"]] = float(values["frame time (s)"])
                samples.append(_megabytes(bench))
        sizes.append(median(samples))
        loads.append(os.getloadavg()[0])
    age, frame_time = float(np.percentile(bench.ages, 95)), median(frame_times.values())
    warm, last = sizes[warm_up - 1], sizes[-1]
    yield "Soak", f"{minutes} min, {bench.camera.sent - sent} frames, mean load {mean(loads):.1f}"
    yield f"Memory from minute {warm_up} to the last", f"{warm:.0f} to {last:.0f} MB ({last / warm - 1:+.1%})"
    yield (
        "Time per parsed frame",
        f"median {frame_time:.3f} s, 95th percentile {np.percentile([*frame_times.values()], 95):.3f} s",
    )
    yield "Age of a scene", f"median {median(bench.ages):.3f} s, 95th percentile {age:.3f} s"
    bench.camera.clip = "still"


def malformed(bench: Bench, count: int) -> Rows:
    result = send_malformed(bench, count)
    yield (
        "Corrupted messages",
        f"{count} sent, {result.refused} refused, {result.internal_errors} internal errors, no node died",
    )
    yield "The next good frame", result.description


def _cpu_seconds(bench: Bench) -> dict[str, float]:
    """With that of each node's finished children."""
    return {node: sum(psutil.Process(one.pid).cpu_times()[:4]) for node, one in bench.nodes.running.items()}


def _cpu_shares(bench: Bench, before: dict[str, float], seconds: float) -> str:
    shares = {node: (spent - before[node]) / seconds for node, spent in _cpu_seconds(bench).items()}
    each = ", ".join(f"{node} {share:.1%}" for node, share in shares.items())
    return f"{sum(shares.values()):.1%} of one core ({each})"


def _parsed(bench: Bench) -> int:
    return int(bench.observer.values("perception").get("frames", 0))


def _memory(bench: Bench) -> str:
    sizes = {
        node: psutil.Process(one.pid).memory_info().rss / 1e6 for node, one in bench.nodes.running.items()
    }
    return f"{sum(sizes.values()):.0f} MB ({', '.join(f'{node} {size:.0f}' for node, size in sizes.items())})"


def _megabytes(bench: Bench) -> float:
    return sum(psutil.Process(one.pid).memory_info().rss for one in bench.nodes.running.values()) / 1e6
