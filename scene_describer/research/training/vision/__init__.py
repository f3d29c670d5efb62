"""Training of the visual parser."""
