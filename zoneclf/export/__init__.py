"""Writes a dataset's results as files for other programs."""
