#!/usr/bin/env bash
# Builds the messages, and writes .venv/bin/with-ros, which runs a command with ROS and this checkout sourced.
set -eo pipefail
cd "$(dirname "$0")/.."
source .venv/bin/activate

if [ -n "$ROS_DISTRO" ]; then
  underlay="source $(printf %q "$PWD/install/setup.bash")"
else
  # The wheels keep include paths of the machine that built them.
  sed -i -E 's#"/opt/python/[^"]*"#""#' .venv/share/*/cmake/*generator_pyExport.cmake
  export AMENT_PREFIX_PATH=$VIRTUAL_ENV CMAKE_PREFIX_PATH=$VIRTUAL_ENV
  underlay="export AMENT_PREFIX_PATH=$(printf %q "$VIRTUAL_ENV")
source $(printf %q "$PWD/install/local_setup.bash")"
fi

MAKEFLAGS="-j$(nproc)" python -m colcon build --paths . --symlink-install \
  --cmake-args "-DPython3_EXECUTABLE=$VIRTUAL_ENV/bin/python3" -DBUILD_TESTING=OFF -Wno-dev

cat > .venv/bin/with-ros <<SCRIPT
#!/usr/bin/env bash
source $(printf %q "$VIRTUAL_ENV/bin/activate")
$underlay
export PYTHONPATH=$(printf %q "$PWD"):\$PYTHONPATH SCENE_DESCRIBER_WITH_ROS=1
exec "\$@"
SCRIPT
chmod +x .venv/bin/with-ros
