"""Provisions and labels that people supply apart from the map: in a plan's document, or in a table."""
