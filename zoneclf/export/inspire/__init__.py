"""INSPIRE Planned Land Use 4.0, as GML."""
