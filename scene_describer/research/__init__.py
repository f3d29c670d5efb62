"""Data sets, training and measurement. Nothing on the robot's path imports it."""
