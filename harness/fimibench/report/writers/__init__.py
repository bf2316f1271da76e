"""Writes a report's tables as CSV, Markdown and LaTeX."""
