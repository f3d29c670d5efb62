"""Camera motion, object identity and changes."""
