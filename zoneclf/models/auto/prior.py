"""What a zone is for before any label: by the words of its text, its symbol, and the classes' descriptions."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from zoneclf.graph.arrays import Floats, Indices, ZoneGraph
from zoneclf.knowledge.schemes import Scheme
from zoneclf.knowledge.schemes.knowledge import Knowledge, Reading, Shares
from zoneclf.models.auto.wording import distinct
from zoneclf.models.base import State

SYMBOL_WEIGHT = 0.8
DESCRIPTION_WEIGHT = 0.25
IGNORANCE_WEIGHT = 0.1
SHARPNESS = 3.0  # on the standard scores of a text's similarities, so that it suits any encoder
FAINT_MATCH = 0.3
LANGUAGE_SAMPLE = 200


@dataclass(frozen=True)
class Prior:
    """A mixture of three opinions, each weighed by how much it found to go on."""

    knowledge: Knowledge
    descriptions: Floats  # (descriptions, d)
    described: Floats  # (descriptions, classes)
    language: int | None  # whose symbols apply where a zone's text shows no language

    @classmethod
    def fit(cls, graph: ZoneGraph, scheme: Scheme) -> Prior:
        """Embed the descriptions, and note the language of the plans."""
        knowledge = Knowledge(scheme)
        phrases = knowledge.descriptions() if graph.embed else []
        vectors = graph.embed([text for text, _ in phrases]) if graph.embed and phrases else graph.vectors[:0]
        languages = [knowledge.read_text(graph.texts[row])[0] for row in set(graph.text_rows[:LANGUAGE_SAMPLE])]
        symbols = sorted(set(graph.symbols[:LANGUAGE_SAMPLE]) - {""})
        described = _table([shares for _, shares in phrases], len(scheme.classes))
        return cls(knowledge, vectors, described, knowledge.likeliest_language(languages, symbols))

    def probabilities(
        self, readings: Sequence[Reading], vectors: Floats, text_of_zone: Indices, symbols: Sequence[str]
    ) -> Floats:
        """Give each zone a probability for each class. `readings` and `vectors` are those of the distinct texts."""
        knowledge, classes = self.knowledge, self.described.shape[1]
        by_text = _table([knowledge.shares(uses) for _, uses in readings], classes)
        by_text += DESCRIPTION_WEIGHT * self._by_description(vectors) * vectors.any(axis=1, keepdims=True)
        languages = [self.language if language is None else language for language, _ in readings]
        asked, question_of_zone = distinct(zip(symbols, map(languages.__getitem__, text_of_zone.tolist()), strict=True))
        by_symbol = _table([knowledge.shares(knowledge.read_symbol(*question)) for question in asked], classes)
        evidence = by_text[text_of_zone] + SYMBOL_WEIGHT * by_symbol[question_of_zone] + IGNORANCE_WEIGHT / classes
        probabilities: Floats = evidence / evidence.sum(axis=1, keepdims=True)
        return probabilities

    def state(self) -> State:
        """Give all that it needs, the shipped words too: a stored model outlives changes to them."""
        known = [self.knowledge.scheme.definition, list(self.knowledge.definitions.items()), self.language]
        return {
            "knowledge": np.frombuffer(json.dumps(known).encode(), dtype=np.uint8),
            "descriptions": self.descriptions,
            "described": self.described,
        }

    @classmethod
    def restore(cls, state: State) -> Prior:
        """Take back what `state` gave."""
        scheme, languages, language = json.loads(state["knowledge"].tobytes())
        knowledge = Knowledge(Scheme.from_definition(scheme), dict(languages))
        return cls(knowledge, state["descriptions"], state["described"], language)

    def _by_description(self, vectors: Floats) -> Floats:
        """Share each text among the classes of its nearest descriptions: in full only if one is really near."""
        if not len(self.descriptions):
            return np.zeros((len(vectors), self.described.shape[1]), dtype=np.float32)
        similarity = vectors @ self.descriptions.T
        nearness = softmax(SHARPNESS * similarity / (similarity.std(axis=1, keepdims=True) + 1e-6), axis=1)
        # A class is not likelier for having more descriptions.
        by_class = nearness @ (self.described / np.sqrt(self.described.sum(axis=0).clip(1)))
        by_class /= by_class.sum(axis=1, keepdims=True).clip(1e-30)
        unrelated = self.descriptions @ self.descriptions.T
        closeness = (similarity.max(axis=1) - unrelated.mean()) / (SHARPNESS * unrelated.std() + 1e-6)
        shares: Floats = by_class * (closeness * (nearness @ self.described.sum(axis=1))).clip(FAINT_MATCH, 1)[:, None]
        return shares


def _table(rows: Sequence[Shares], classes: int) -> Floats:
    table = np.zeros((len(rows), classes), dtype=np.float32)
    for row, shares in enumerate(rows):
        for index, share in shares.items():
            table[row, index] = share
    return table
