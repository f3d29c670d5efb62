"""The values that every stage shares, and the ontology. It imports nothing else of this package."""
