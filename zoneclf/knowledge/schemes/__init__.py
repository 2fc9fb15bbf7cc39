"""Class schemes: the built-in ones, users' files, and the one that a set of labels implies."""

from zoneclf.knowledge.schemes.labels import nearest_class, scheme_for_labels, scheme_of_labels
from zoneclf.knowledge.schemes.loading import BUILT_IN, MOST_CLASSES, load_scheme
from zoneclf.knowledge.schemes.scheme import DEFAULT_SCHEME, Scheme

__all__ = [
    "BUILT_IN",
    "DEFAULT_SCHEME",
    "MOST_CLASSES",
    "Scheme",
    "load_scheme",
    "nearest_class",
    "scheme_for_labels",
    "scheme_of_labels",
]
