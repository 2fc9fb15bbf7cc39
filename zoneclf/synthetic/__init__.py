"""Synthetic plans, for the demo, tests and benchmarks. Scores on them say nothing of real plans."""

from zoneclf.synthetic.plans import Recipe, plans, write_file, write_plans

__all__ = ["Recipe", "plans", "write_file", "write_plans"]
