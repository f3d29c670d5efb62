#!/usr/bin/env bash
# Fills .venv with the pinned versions for its Python, and with ROS itself if none is sourced.
set -eo pipefail
cd "$(dirname "$0")/.."

if [ -n "$ROS_DISTRO" ]; then
  # A stock ROS is built for the system's Python, and needs that Python's packages.
  python=${PYTHON:-/usr/bin/python3} venv_options=--system-site-packages extras=dev
else
  python=${PYTHON:-python3} venv_options= extras=dev,ros-wheels
fi
[ -x .venv/bin/pip ] || "$python" -m venv $venv_options .venv
source .venv/bin/activate

version=$(python -c 'import sys; print("%d.%d" % sys.version_info[:2])')
pins=requirements/python$version.txt
if [ ! -f "$pins" ]; then
  echo "No versions are pinned for Python $version. Remove .venv and run: make setup PYTHON=python3.12" >&2
  exit 1
fi

# Ubuntu 22.04's pip builds with the system's setuptools, and its packaging is too old for a newer one.
pip install --quiet --constraint "$pins" 'pip>=23.2' 'packaging>=24.2'
scripts/install_torch.sh "$pins" --constraint "$pins"
pip install --constraint "$pins" --editable ".[$extras]"
