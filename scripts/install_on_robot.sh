#!/usr/bin/env bash
# Installs this package, with all it needs, in the colcon workspace whose src/ holds it. Source ROS first.
set -eo pipefail
package=$(cd "$(dirname "$0")/.." && pwd)
workspace=${1:-${package%/src/*}}

if [ -z "$ROS_DISTRO" ]; then
  echo "error: no ROS is sourced; run, for example, source /opt/ros/humble/setup.bash" >&2
  exit 1
fi
if [ "$workspace" = "$package" ] || [ ! -d "$workspace" ]; then
  echo "error: $package is not under a workspace's src/; move it there, or give the workspace's folder" >&2
  exit 1
fi
cd "$workspace"

"$package/scripts/install_debian_packages.sh" "$package/requirements/debian.txt"
if ! rosdep install --from-paths "$package" --ignore-src -y; then
  echo "warning: rosdep did not run; going on, in case the packages in package.xml are installed" >&2
fi

# ROS is built for the system's Python, and needs that Python's packages.
[ -x .venv/bin/pip ] || "${PYTHON:-/usr/bin/python3}" -m venv --system-site-packages .venv
source .venv/bin/activate
constraints=(--constraint "$package/requirements/robot.txt")
# Ubuntu 22.04's pip builds with the system's setuptools, and its packaging is too old for a newer one.
pip install "${constraints[@]}" 'pip>=23.2' 'packaging>=24.2'
# A torch that is there already may be the only one for this GPU, as on a Jetson.
if ! pip show --quiet torch 2> /dev/null; then
  "$package/scripts/install_torch.sh" "$package/requirements/python3.10.txt" "${constraints[@]}"
fi
pip install "${constraints[@]}" "$package[listen,mcp]"

python -m colcon build --paths "$package" \
  --cmake-args "-DPython3_EXECUTABLE=$VIRTUAL_ENV/bin/python3" -DBUILD_TESTING=OFF -Wno-dev

cat <<DONE

Installed. To start it:
  source $(printf %q "$PWD/install/setup.bash")
  ros2 launch scene_describer kinect.launch.py
To check it, with the same file sourced:
  $(printf %q "$VIRTUAL_ENV/bin/scene-describer") doctor
DONE
