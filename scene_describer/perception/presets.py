"""The trade between speed and accuracy."""

PRESETS = {"fast": 432, "default": 768, "accurate": 1200}
"""How many patches the image is cut into."""
