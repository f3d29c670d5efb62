#!/usr/bin/env bash
# Runs pytest with requirements/oldest.txt laid over .venv: NumPy 1, as on a robot, and a real cv_bridge.
set -eo pipefail
cd "$(dirname "$0")/.."
overlay=$PWD/.venv/oldest

if ! cmp --silent requirements/oldest.txt "$overlay/requirements.txt"; then
  rm -rf "$overlay"
  .venv/bin/pip install --quiet --no-deps --no-compile --no-warn-conflicts --only-binary :all: \
    --target "$overlay" --requirement requirements/oldest.txt
  cp requirements/oldest.txt "$overlay/requirements.txt"
fi

# A sourced ROS has its own cv_bridge. Debian's serves if it is built for the same Python as .venv.
tag='import sys; print(sys.implementation.cache_tag)'
if [ -z "$ROS_DISTRO" ] && command -v apt-get > /dev/null \
  && [ "$(/usr/bin/python3 -c "$tag")" = "$(.venv/bin/python -c "$tag")" ]; then
  scripts/install_debian_packages.sh <(echo python3-cv-bridge)
  ln --symbolic --force --no-dereference /usr/lib/python3/dist-packages/cv_bridge "$overlay/cv_bridge"
  export EXPECT_CV_BRIDGE=1
fi

exec .venv/bin/with-ros bash -c 'PYTHONPATH=$0:$PYTHONPATH exec python -m pytest "$@"' "$overlay" "$@"
