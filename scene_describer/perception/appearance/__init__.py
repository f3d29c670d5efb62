"""Colour, material, size and saliency."""
