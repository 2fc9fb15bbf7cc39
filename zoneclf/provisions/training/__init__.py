"""Fits the passage ranker on synthetic documents. `python -m zoneclf.provisions.training` rewrites its weights."""
