"""`auto`: planning knowledge, corrected by labels, then weighed with the zone's surroundings."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from zoneclf.graph.arrays import NO_TEXT, Floats, Indices, ZoneGraph
from zoneclf.models.auto import context
from zoneclf.models.auto.examples import FOLDS, assign_folds, choose_examples
from zoneclf.models.auto.prior import Prior
from zoneclf.models.auto.ridge import Ridge
from zoneclf.models.auto.stack import Inputs, Stack
from zoneclf.models.auto.wording import Wording, code_terms, codes_of, text_terms
from zoneclf.models.base import FitReport, HeldOut, Model, State
from zoneclf.models.confidence import f1_macro
from zoneclf.models.settings import CheckedSettings, setting
from zoneclf.models.validation import thin_copies
from zoneclf.schemes import Scheme

Part = TypeVar("Part", Ridge, Stack)

VALIDATION_ZONES = 8000
STACK_ZONES = 2500
STACK_FOLDS = 3
CENTRE_ZONES = 2000
BALANCE = 0.5  # in the stack's loss, a class weighs as this power of its size
CONTEXT_GAIN = 0.002  # of held-out macro-F1, for which the context is kept


class Auto(Model):
    """Three stages.

    1. `Prior` gives probabilities from words, symbols and descriptions. It needs no label.
    2. `Ridge` learns the labels from the wording, and also how much of the prior the same examples explain. The rest of
       the prior keeps its say, so a text unlike any example, in another language for instance, is left to it.
    3. A `Stack` weighs both with shape and neighbours, on held-out regions. Zones without text have their own stack,
       which is fitted with texts hidden.

    Last, labels that are already known in the zone's plan and region vote.
    """

    needs_labels = False
    reads_plan_labels = True

    @dataclass(frozen=True)
    class Settings(CheckedSettings):
        """`examples` bounds the distinct wordings that it learns from. The switches turn off one kind of feature."""

        penalty: float = setting(3.5, 0.01, 1000.0)
        examples: int = setting(12_000, 1, 100_000)
        embedding: bool = True
        ngrams: bool = True
        symbols: bool = True
        knowledge: bool = True
        shape: bool = True
        neighbours: bool = True
        plan_labels: bool = True

    @property
    def hops(self) -> int:
        """It reads the zone's neighbours."""
        return 1

    def fit(self, graph: ZoneGraph, scheme: Scheme) -> FitReport:
        """Learn from the labelled zones, if there are any."""
        graph = self._visible(graph)
        self._prior = Prior.fit(graph if self.settings.knowledge else replace(graph, embed=None), scheme)
        fold_of_zone, by_region = assign_folds(graph, self.seed)
        examples, weights = choose_examples(graph, fold_of_zone, self.settings.examples)
        checked = graph.labelled[:VALIDATION_ZONES]  # zones are in the order of their hashes, so this is a sample
        texts = sorted(set(graph.text_rows[:CENTRE_ZONES]) - {NO_TEXT}) or [NO_TEXT]
        self._centre = graph.vectors[texts].mean(axis=0) * np.float32(1 - 1 / len(texts))
        self._shape_scale = context.shape_scale(graph)

        kept = np.union1d(examples, graph.surroundings(checked, self.hops))
        sample, folds = graph.subset(kept), fold_of_zone[kept]
        wording = self._wording(sample)
        rows = np.searchsorted(kept, examples)
        truth = np.eye(len(graph.classes), dtype=np.float32)[sample.labels[rows]]
        targets = np.hstack([truth, wording.prior[rows]]) - np.float32(1 / len(graph.classes))
        self._ridge = Ridge.fit(wording, rows, targets, self.settings.penalty / weights, folds[rows], FOLDS)
        held_out = self._fit_stacks(sample, wording, folds, np.searchsorted(kept, checked))
        self._ridge = self._ridge.final()
        return FitReport(HeldOut(checked, held_out) if by_region else None)

    def predict(self, graph: ZoneGraph, rows: Indices) -> Floats:
        """Give each of the zones in `rows` a probability for each class."""
        graph = self._visible(graph)
        if not self.settings.plan_labels:
            graph = graph.hide_labels(graph.labelled)
        kept = graph.surroundings(rows, self.hops)
        near, places = graph.subset(kept), np.searchsorted(kept, rows)
        opinions = self._opinions(self._wording(near), np.zeros(len(near), dtype=np.int64))
        inputs = _inputs(opinions, self._context(near, opinions)).take(places)
        blank = (near.text_rows[places] == NO_TEXT)[:, None]
        probabilities = np.where(blank, self._blank_stack.probabilities(inputs), self._stack.probabilities(inputs))
        if not len(graph.labelled):
            return probabilities
        votes = self._kin_weight * context.kin_shares(graph) + context.COPY_WEIGHT * context.copy_votes(graph)
        return context.with_votes(probabilities, votes[rows])

    def state(self) -> State:
        """Give all that `fit` learned."""
        state = {"centre": self._centre, "shape_scale": self._shape_scale, "kin_weight": np.array(self._kin_weight)}
        for name, part in (("ridge", self._ridge), ("stack", self._stack), ("blank_stack", self._blank_stack)):
            state |= {f"{name}.{field}": array for field, array in vars(part).items()}
        return state | self._prior.state()

    def restore(self, state: State) -> None:
        """Take back what `state` gave."""
        self._prior = Prior.restore(state)
        self._centre, self._shape_scale = state["centre"], state["shape_scale"]
        self._kin_weight = float(state["kin_weight"])
        self._ridge = Ridge(**_part(state, "ridge"))
        self._stack, self._blank_stack = Stack(**_part(state, "stack")), Stack(**_part(state, "blank_stack"))

    def _fit_stacks(self, graph: ZoneGraph, wording: Wording, folds: Indices, checked: Indices) -> Floats:
        """Fit the stacks on opinions from fits that left out each zone's fold. Give the checked zones' probabilities."""
        classes = len(graph.classes)
        self._stack = self._blank_stack = Stack.default(classes)
        self._kin_weight = 0.0
        opinions = self._opinions(wording, folds)
        surroundings = self._context(graph.hide_labels(graph.labelled), opinions)
        inputs = _inputs(opinions, surroundings)
        probabilities = np.zeros((len(graph), classes), dtype=np.float32)
        blank = graph.text_rows[checked] == NO_TEXT
        if len(worded := checked[~blank]):
            rows, weights = _balanced(graph, worded)
            widths = (1 + classes, len(inputs.features))
            plain, rich = (_cross_fit(graph, inputs, folds, rows, weights, width, worded) for width in widths)
            scores = [f1_macro(graph.labels[worded], each.argmax(axis=1)) for each in (plain, rich)]
            width, probabilities[worded] = (
                (widths[1], rich) if scores[1] > scores[0] + CONTEXT_GAIN else (widths[0], plain)
            )
            self._stack = Stack.fit(inputs.take(rows), graph.labels[rows], weights, width)
            self._kin_weight = context.fit_kin_weight(
                probabilities[rows], context.kin_shares(graph)[rows], graph.labels[rows], weights
            )
        if len(rows := checked[:STACK_ZONES]):
            hidden = _inputs(self._opinions(self._wording(_hide_texts(graph)), folds), surroundings)
            weights, width = np.ones(len(rows), dtype=np.float32), len(hidden.features)
            self._blank_stack = Stack.fit(hidden.take(rows), graph.labels[rows], weights, width)
            probabilities[checked[blank]] = _cross_fit(graph, hidden, folds, rows, weights, width, checked[blank])
        return probabilities[checked]

    def _visible(self, graph: ZoneGraph) -> ZoneGraph:
        return graph if self.settings.symbols else replace(graph, symbols=np.full(len(graph), "", dtype=object))

    def _wording(self, graph: ZoneGraph) -> Wording:
        used, text_of_zone = np.unique(graph.text_rows, return_inverse=True)
        texts, vectors = [graph.texts[row] for row in used], graph.vectors[used]
        knows = self.settings.knowledge
        readings = [self._prior.knowledge.read_text(text if knows else "") for text in texts]
        prior = self._prior.probabilities(
            readings, vectors, text_of_zone, list(graph.symbols) if knows else [""] * len(graph)
        )
        vectors = (vectors - self._centre) * ((used != NO_TEXT) & self.settings.embedding)[:, None]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
        terms = text_terms(texts if self.settings.ngrams else [""] * len(texts), [uses for _, uses in readings])
        codes, code_of_zone = codes_of(graph.symbols)
        return Wording(text_of_zone, vectors, terms, code_of_zone, code_terms(codes), prior)

    def _opinions(self, wording: Wording, fit_of_zone: Indices) -> Floats:
        """Give what the labels teach, what is left of the prior, and the logarithm of both: (3, classes, zones)."""
        taught, explained = np.split(self._ridge.scores(wording, fit_of_zone).T, 2)
        left = wording.prior.T - explained
        return np.stack([taught, left, np.log((taught + left).clip(0) + 0.1 / len(left))])

    def _context(self, graph: ZoneGraph, opinions: Floats) -> Floats:
        """Give the features of shape and neighbours. A neighbour's class is its label, else what its wording says."""
        classes = Stack.default(len(graph.classes)).probabilities(Inputs(opinions, opinions[0]))
        classes = classes * ((graph.text_rows != NO_TEXT) | (graph.symbols != ""))[:, None]
        classes[graph.labelled] = np.eye(len(graph.classes))[graph.labels[graph.labelled]]
        shape, neighbours = context.shape_features(graph, self._shape_scale), context.neighbour_features(graph, classes)
        return np.vstack([shape.T * self.settings.shape, neighbours.T * self.settings.neighbours])


def _inputs(opinions: Floats, surroundings: Floats) -> Inputs:
    """Offer a stack a constant, each class's score (one class can speak for or against another), then the context."""
    return Inputs(opinions, np.vstack([np.ones_like(opinions[0, :1]), 3 * opinions[0], surroundings]))


def _cross_fit(
    graph: ZoneGraph, inputs: Inputs, folds: Indices, rows: Indices, weights: Floats, width: int, asked: Indices
) -> Floats:
    """Give the `asked` zones' probabilities, each from a stack that was fitted on `rows` of other folds."""
    probabilities = np.zeros((len(asked), len(graph.classes)), dtype=np.float32)
    for fold in np.unique(folds[asked] % STACK_FOLDS):
        others, own = folds[rows] % STACK_FOLDS != fold, folds[asked] % STACK_FOLDS == fold
        stack = Stack.fit(inputs.take(rows[others]), graph.labels[rows[others]], weights[others], width)
        probabilities[own] = stack.probabilities(inputs.take(asked[own]))
    return probabilities


def _balanced(graph: ZoneGraph, rows: Indices) -> tuple[Indices, Floats]:
    """Thin and weigh zones so that neither copies nor large classes swamp the loss. A text in a region weighs about 1."""
    texts = context.group_numbers(graph.regions[rows], graph.text_rows[rows]).max() + 1
    rows, weights = thin_copies(graph, rows, STACK_ZONES)
    weights = weights * np.bincount(graph.labels[rows], weights)[graph.labels[rows]] ** (BALANCE - 1)
    return rows, (weights * texts / weights.sum()).astype(np.float32)


def _hide_texts(graph: ZoneGraph) -> ZoneGraph:
    """Take away every text, and with it the symbol of half the zones that had one."""
    bare = (graph.text_rows != NO_TEXT) & (graph.keys % 2 == 0)
    return replace(graph, text_rows=np.full(len(graph), NO_TEXT), symbols=np.where(bare, "", graph.symbols))


def _part(state: State, name: str) -> dict[str, Any]:
    return {key.removeprefix(f"{name}."): array for key, array in state.items() if key.startswith(f"{name}.")}
