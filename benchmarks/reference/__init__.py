"""The papers' own stack, in a side environment. The scripts beside `environment.py` run there, on Python 3.8."""
