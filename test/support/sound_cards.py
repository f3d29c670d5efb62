"""A stand-in for aplay, since test machines have no sound card."""

import os


def install_aplay(folder, monkeypatch, seconds):
    """Each sound takes this long to play. The function returned gives each play's process id."""
    log = folder / "played"
    log.touch()
    script = folder / "aplay"
    script.write_text(f"#!/bin/sh\necho $$ >> '{log}'\nexec sleep {seconds}\n")
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return lambda: [int(line) for line in log.read_text().split()]
