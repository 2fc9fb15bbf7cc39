"""Tells which sources have changed and which stored plans they are, and writes their zones."""
