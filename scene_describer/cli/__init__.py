"""The scene-describer command."""
