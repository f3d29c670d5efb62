"""Gravity, the room's layout and cuboids."""
