"""The HTML report: a plain answer, a map, and the papers' figures for the user's data."""
