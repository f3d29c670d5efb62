"""Values to and from their messages."""
