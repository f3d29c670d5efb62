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

# PyPI's torch brings gigabytes of CUDA, so a machine without a GPU takes the CPU build:
# from pip's own sources if they have it, and else from PyTorch's index.
torch=$(grep '^torch==' "$pins")
index=()
if ! nvidia-smi > /dev/null 2>&1 && ! pip install --dry-run --no-deps --quiet "$torch+cpu" 2> /dev/null; then
  index=(--no-deps --index-url "${TORCH_INDEX:-https://download.pytorch.org/whl/cpu}")
fi
pip install --constraint "$pins" "${index[@]}" "$torch"
pip install --constraint "$pins" --editable ".[$extras]"
