"""For pip. The metadata is in pyproject.toml, and colcon builds with CMakeLists.txt."""

import sys

import setuptools

# Ubuntu 22.04's pip builds with the system's setuptools, which would install an empty UNKNOWN-0.0.0.
if int(setuptools.__version__.split(".")[0]) < 77:
    sys.exit(
        f"setuptools {setuptools.__version__} is too old; run `pip install --upgrade pip packaging` first"
    )

setuptools.setup()
