"""Class schemes, and the planning words and symbols that point to their classes."""

from zoneclf.knowledge.schemes.loading import BUILT_IN, DEFAULT_SCHEME, load_scheme, scheme_for_labels
from zoneclf.knowledge.schemes.scheme import Scheme

__all__ = ["BUILT_IN", "DEFAULT_SCHEME", "Scheme", "load_scheme", "scheme_for_labels"]
