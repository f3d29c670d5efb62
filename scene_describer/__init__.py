"""Lets a robot with an RGB-D camera say what it sees."""

from pkgutil import extend_path

# The generated scene_describer.msg and .srv live in the colcon install tree.
__path__ = extend_path(__path__, __name__)
