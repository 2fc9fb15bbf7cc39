"""Turns the examples into weights: of the n-grams, and of an encoder's head."""

from __future__ import annotations

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from zoneclf.knowledge import networks
from zoneclf.knowledge.conventions import compile_conventions
from zoneclf.knowledge.corpus import Example, Kind
from zoneclf.knowledge.networks import Floats
from zoneclf.knowledge.purpose import purpose
from zoneclf.knowledge.schemes import DEFAULT_SCHEME, load_scheme
from zoneclf.knowledge.schemes.hilucs import lineage
from zoneclf.knowledge.terms import text_terms

Arrays = dict[str, NDArray[Any]]

COLUMNS = 2**19
WEIGHT_STEP = 1 / 24  # n-gram weights are stored in these units, as single bytes
SMALLEST_STEPS = 3  # smaller weights change no answer, and would be nine tenths of the file
FEWEST_WITH_FURTHER_USE = 5
SHORT_WORDS = 4
NAMED_SHARE = 8  # one short wording in so many is also shown with a place name beside it
NOISE_SHARE = 10
NOTHING = Kind((), ())


class Fitting:
    """The examples, as the learners see them."""

    def __init__(self, examples: Sequence[Example]) -> None:
        """Keep a further use only in the combinations that have enough examples."""
        counts = Counter((each.kind.uses[:1], _further(each.kind)) for each in examples)
        self.examples = [
            each._replace(kind=Kind(uses[0] + uses[1] * (counts[uses] >= FEWEST_WITH_FURTHER_USE), each.kind.tags))
            for each in examples
            for uses in [(each.kind.uses[:1], _further(each.kind))]
        ]
        self.kinds = sorted({NOTHING, *(each.kind for each in self.examples)})
        described = [_attributes(kind) for kind in self.kinds]
        names = sorted(set().union(*described))
        self.attributes = np.array([[name in each for each in described] for name in names], dtype=np.float32)

    def shared(self) -> Arrays:
        """Fit all that holds for any encoder."""
        texts, kinds = self._shown
        weights = networks.fit_terms(text_terms(texts, COLUMNS), kinds, self.attributes)
        steps = (weights[:-1] / WEIGHT_STEP).round().clip(-127, 127).astype(np.int8)
        table = csr_array(steps * (np.abs(steps) >= SMALLEST_STEPS))
        listed = {"kinds": list(map(str, self.kinds)), "conventions": compile_conventions(self.examples, self.kinds)}
        return {
            "listed": np.frombuffer(json.dumps(listed).encode(), dtype=np.uint8),
            "attributes": self.attributes.astype(bool),
            "examples": np.bincount(kinds, minlength=len(self.kinds)),
            "term_steps": table.data,
            "term_attributes": table.indices.astype(np.uint8 if len(self.attributes) <= 256 else np.uint16),
            "term_lengths": np.diff(table.indptr).astype(np.uint8 if len(self.attributes) < 256 else np.uint16),
            "term_step": np.array([WEIGHT_STEP], dtype=np.float32),
            "term_bias": weights[-1],
        }

    def head(self, embed: Callable[[Sequence[str]], Floats]) -> Arrays:
        """Fit the network that reads one encoder's vectors."""
        texts, kinds = self._shown
        head = networks.fit_head(embed(texts), kinds, self.attributes)
        return {name: weights.astype(np.float16) for name, weights in head._asdict().items()}

    @cached_property
    def _shown(self) -> tuple[list[str], NDArray[np.int64]]:
        """Give each distinct example as it would be read, then some with place names, then codes that say nothing."""
        pairs = list(dict.fromkeys([*((each.text, each.kind) for each in self.examples), *self._with_place_names()]))
        pairs += [(text, NOTHING) for text in self._noise()]
        numbers = {kind: number for number, kind in enumerate(self.kinds)}
        return [purpose(text) for text, _ in pairs], np.array([numbers[kind] for _, kind in pairs])

    def _noise(self) -> list[str]:
        """Make symbols, numbers and words of no language, so that what is unknown reads as naming no use."""
        random, noise = np.random.default_rng(0), []
        for number, each in enumerate(self.examples[::NOISE_SHARE]):
            words = [
                "".join(random.permutation(list(word.lower()))) for word in each.text.split()[:2] if word.isalpha()
            ]
            code = "".join(random.choice(list(ascii_uppercase), random.integers(1, 4)))
            forms = (
                " ".join(words).title(),
                " ".join(words),
                f"{each.symbol or code}{random.choice(list('- .'))}{number % 13}",
                code,
            )
            noise.append(forms[number % len(forms)] or str(number))
        return noise

    def _with_place_names(self) -> list[tuple[str, Kind]]:
        """Join wordings to words that name no use, as a map's name and text fields are joined."""
        names = defaultdict(list)
        for each in self.examples:
            if each.kind == NOTHING and len(each.text.split()) <= SHORT_WORDS:
                names[each.language].append(each.text)
        joined = []
        for each in self.examples:
            draw, remainder = divmod(zlib.crc32(each.text.encode()), NAMED_SHARE)
            if not remainder and each.kind.use and (choice := names[each.language]):
                form = ("{0} - {1}", "{0}. {1}", "{0} {1}", "{1} ({0})")[draw % 4]
                joined.append((form.format(choice[draw // 4 % len(choice)], each.text), each.kind))
        return joined


def _further(kind: Kind) -> tuple[str, ...]:
    """Give the second use, on the second level of HILUCS unless that would change its class."""
    scheme = load_scheme(DEFAULT_SCHEME)
    return tuple(use[:3] if scheme.covering(use[:3]) == scheme.covering(use) else use for use in kind.uses[1:2])


def _attributes(kind: Kind) -> set[str]:
    """Name a kind's place in HILUCS, its broad class, its further use and its tags."""
    broad = load_scheme(DEFAULT_SCHEME).covering(kind.use) or "no class"
    exact = f"just {kind.use}" if len(kind.use) < len("1_1_1") else kind.use
    return {*lineage(kind.use), exact, broad, *(f"also {use}" for use in kind.uses[1:]), *kind.tags}
