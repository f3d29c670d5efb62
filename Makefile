# `make demo` and `make test` set up whatever is missing, in .venv, and then run.

WITH_ROS := .venv/bin/with-ros
PYTHON_PACKAGES := .venv/installed-for-$(or $(ROS_DISTRO),wheels)
PINNED_PYTHONS := 3.10 3.11 3.12
# Source files are installed as links, so only their folders matter: those change when a file comes or goes.
PACKAGE_FILES := CMakeLists.txt package.xml $(wildcard msg/* srv/* scripts/*) \
  $(shell find config launch scene_describer -type d ! -name __pycache__)

.PHONY: demo test test-oldest lint setup debian-packages pins clean

demo: setup
	.venv/bin/scene-describer demo

test: lint
	@scripts/install_debian_packages.sh requirements/debian-test.txt
	$(WITH_ROS) python -m pytest $(PYTEST_OPTIONS)

# What touches NumPy, OpenCV and the file formats most, under the oldest versions that pyproject.toml allows.
test-oldest: setup
	scripts/test_oldest_versions.sh $(PYTEST_OPTIONS) test/sensors test/geometry test/released \
	  test/perception/test_crf.py test/mapping/test_odometry.py test/pipeline/test_scene_describer.py \
	  test/ros/test_cv_bridge.py test/ros/test_scene_messages.py test/visualization/test_pictures.py \
	  test/speech/test_hearing.py test/agents

lint: setup
	.venv/bin/ruff format --check .
	.venv/bin/ruff check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

setup: $(WITH_ROS) install/setup.bash

debian-packages:
	@scripts/install_debian_packages.sh requirements/debian.txt

$(PYTHON_PACKAGES): pyproject.toml $(wildcard requirements/python*.txt) | debian-packages
	scripts/install_python_packages.sh
	@touch $@

$(WITH_ROS) install/setup.bash &: $(PYTHON_PACKAGES) $(PACKAGE_FILES)
	scripts/build_ros_package.sh

# Run after changing the dependencies in pyproject.toml. Versions that are still allowed stay as they are.
pins:
	for version in $(PINNED_PYTHONS); do \
	  pins=requirements/python$$version.txt; \
	  .venv/bin/uv pip compile pyproject.toml --extra dev --extra ros-wheels --quiet --no-header --no-annotate \
	    --python-version $$version --python-platform x86_64-manylinux_2_35 --output-file $$pins || exit 1; \
	  sed -i -E '/^(cuda-|nvidia-|triton==)/d' $$pins; \
	done

clean:
	rm -rf .venv build install log output
