"""Paragraphs about a view, and reports of changes."""
