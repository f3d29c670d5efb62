"""Names for what the parser does not know."""
