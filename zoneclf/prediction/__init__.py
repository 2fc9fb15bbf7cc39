"""Fits models on stored zones, and writes their predictions back."""
