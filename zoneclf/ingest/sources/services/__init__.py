"""Fetches every feature of one layer of a web service into one file, and checks that none is missing."""
