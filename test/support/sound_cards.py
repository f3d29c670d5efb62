"""Stand-ins for aplay and arecord, since test machines have no sound card."""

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


def install_arecord(folder, monkeypatch):
    """The function returned makes the microphone hear samples. The device `absent` fails as ALSA's does."""
    air = folder / "air"
    air.touch()
    script = folder / "arecord"
    script.write_text(
        "#!/bin/sh\n"
        'case "$*" in *=absent*) echo "arecord: main:831: audio open error: absent" >&2; exit 1;; esac\n'
        f"exec tail -c +1 -s 0.02 -f '{air}'\n"
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def sound(samples):
        with air.open("ab") as file:
            file.write((samples * 32767).astype("<i2").tobytes())

    return sound
