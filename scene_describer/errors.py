"""The error that users are meant to read."""


class InputError(ValueError):
    """A file, image, message or setting cannot be used. The message is one line and names the cause."""
