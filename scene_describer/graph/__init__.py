"""The scene graph and its relation rules."""
