"""Measures the running nodes from outside."""
