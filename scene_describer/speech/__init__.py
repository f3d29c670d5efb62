"""Text to sound, and sound to text."""
