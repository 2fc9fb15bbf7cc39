"""Refuses more labels than a scheme can hold, before any is stored."""

from collections.abc import Collection

from zoneclf.errors import InputError
from zoneclf.knowledge.schemes.loading import MOST_CLASSES
from zoneclf.spelling import loose


def require_few(labels: Collection[str | None], where: str, advice: str) -> None:
    """Count the labels, with all spellings of one as one. `where` names what holds them."""
    if len(labels) > MOST_CLASSES and (count := len(set(map(loose, filter(None, labels))))) > MOST_CLASSES:
        raise InputError(f"{where} holds {count:,} different labels, and the limit is {MOST_CLASSES} classes. {advice}")
