"""Learns from human questions which answer people give."""
