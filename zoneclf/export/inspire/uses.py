"""Decides which HILUCS uses a zone is published with."""

from collections.abc import Sequence
from functools import lru_cache

from zoneclf.export.contents import Contents
from zoneclf.knowledge.schemes import BUILT_IN, Scheme, load_scheme
from zoneclf.knowledge.schemes.hilucs import lineage, number_of

NOT_KNOWN = "6_6_NotKnownUse"


class Uses:
    """The final class decides. The wording's uses refine it, as long as they agree with it."""

    def __init__(self, contents: Contents) -> None:
        # A stored scheme may spell a code as an earlier release of the list did, so codes go by their numbers.
        self._codes = {number_of(code): code for code in load_scheme("hilucs").classes}
        self._exported = {each.name: number_of(each.hilucs or "") for each in contents.classes}
        chosen = contents.tx.column("inspire.schemes", dataset=contents.dataset)
        schemes = [*map(Scheme.from_definition, chosen), *map(load_scheme, BUILT_IN)]
        scheme = max(schemes, key=lambda each: len(self._exported.keys() & set(each.classes)))
        self._covered = {each.name: {number_of(code) for code in each.hilucs} for each in scheme.entries}
        self.of = lru_cache(maxsize=10_000)(self._of)

    def _of(self, final: str | None, label: str | None, predicted: str | None, worded: Sequence[str]) -> list[str]:
        """Give the codes, the main one first. `label` is the source's own, if that gave the class."""
        if final is None:
            return [NOT_KNOWN]
        own = self._exported.get(final)
        named = [use for code in worded if (use := number_of(code) or code) in self._codes and final == predicted]
        if (labelled := number_of(label or "")) in self._codes:  # a source's code may be finer than its class
            uses = [labelled, *(named if labelled in named else [])]
        elif own:
            covered = {own, *self._covered.get(final, ())}
            main = next((use for use in named if covered.intersection(lineage(use))), None)
            uses = [main, *named] if main else [own]
        else:
            uses = [*named]
        return [self._codes[use] for use in dict.fromkeys(uses) if use in self._codes] or [NOT_KNOWN]
