"""From a scene graph to English."""
