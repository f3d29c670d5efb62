"""Training of the OBJ2TEXT variants."""
