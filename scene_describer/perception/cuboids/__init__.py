"""Candidate regions and their cuboids."""
