"""Pictures of what was seen and said."""
