"""Cameras, images and recordings."""
