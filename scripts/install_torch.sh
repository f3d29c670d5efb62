#!/usr/bin/env bash
# Installs the torch that the given file pins into the active environment, with any further options for pip.
# PyPI's torch brings gigabytes of CUDA, so a machine without a GPU takes the CPU build:
# from pip's own sources if they have it, and else from PyTorch's index.
set -eo pipefail

torch=$(grep '^torch==' "$1")
index=()
if ! nvidia-smi > /dev/null 2>&1 && ! pip install --dry-run --no-deps --quiet "$torch+cpu" 2> /dev/null; then
  index=(--no-deps --index-url "${TORCH_INDEX:-https://download.pytorch.org/whl/cpu}")
fi
pip install "${@:2}" "${index[@]}" "$torch"
