"""`auto`: planning knowledge, corrected by labels, then weighed with the zone's surroundings."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from zoneclf.graph.arrays import NO_TEXT, Floats, Indices, ZoneGraph
from zoneclf.knowledge.schemes import Scheme
from zoneclf.models.auto import context, deference
from zoneclf.models.auto.examples import FOLDS, assign_folds, choose_examples
from zoneclf.models.auto.prior import Prior
from zoneclf.models.auto.ridge import BIAS, Ridge
from zoneclf.models.auto.stack import FIRM, Inputs, Stack
from zoneclf.models.auto.wording import Wording, code_terms, codes_of, distinct, text_terms
from zoneclf.models.base import FitReport, HeldOut, Model, State, nested, part_of
from zoneclf.models.confidence import f1_macro
from zoneclf.models.settings import CheckedSettings, setting
from zoneclf.models.validation import thin_copies

VALIDATION_ZONES = 8000
STACK_ZONES = 2500
STACK_FOLDS = 3
HIDDEN_SHARE = 0.2  # of the zones around one without text, taken in training to have none either
WORDING_TRUST = (2.0, 2.0, 1.0)
TAUGHT_TRUST = (5.0, 1.0, 0.0)  # where examples speak, what is left of the prior only settles near ties
PEER_TRUST = (0.3, 0.3)
CENTRE_ZONES = 2000
BALANCE = 0.5  # in the stack's loss, a class weighs as this power of its size
CONTEXT_GAIN = 0.02  # of held-out macro-F1, for which the context is kept; smaller gains are mostly chance
FAIR_ENOUGH = 0.8  # for held-out scores to describe the model, and to calibrate it


class Auto(Model):
    """Three stages.

    1. `Prior` gives probabilities from words, symbols and descriptions. It needs no label.
    2. `Ridge` learns the labels from the wording, and also how much of the prior the same examples explain. A text
       unlike any example, in another language for instance, is left to the prior, if the examples bear the prior out.
    3. A `Stack` weighs both with shape and neighbours, on held-out regions. Zones without text have their own stack,
       which is fitted with texts hidden.

    Last, labels that are already known in the zone's plan and region vote.
    """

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
        """It reads a zone's neighbours and, if the zone has no text, theirs."""
        return 2 if self.settings.neighbours else 0

    def fit(self, graph: ZoneGraph, scheme: Scheme) -> FitReport:
        """Learn from the labelled zones, if there are any."""
        graph = self._visible(graph)
        self._prior = Prior.fit(graph if self.settings.knowledge else replace(graph, embed=None), scheme)
        fold_of_zone, by_region = assign_folds(graph, self.seed)
        examples, weights = choose_examples(graph, fold_of_zone, self.settings.examples)
        fairness = deference.fairness(graph)
        texts = graph.text_rows[:CENTRE_ZONES]
        vectors = graph.vectors[distinct(texts[texts != NO_TEXT].tolist())[0]]
        self._centre = vectors.sum(axis=0) / np.float32(len(vectors) + 1)
        self._shape_scale = context.shape_scale(graph)
        # A fitted trust would follow the quirks of a few large regions, and do worse in new ones.
        self._stack = Stack.trusting(TAUGHT_TRUST, len(graph.classes), FIRM)
        self._blank_stack = untaught_blank = Stack.trusting(WORDING_TRUST + PEER_TRUST, len(graph.classes))
        self._kin_weight = 0.0

        checked = graph.labelled[:VALIDATION_ZONES]  # zones are in the order of their hashes, so this is a sample
        kept = np.unique(np.r_[examples, _needed(graph, checked), graph.surroundings(checked[:STACK_ZONES], 2)])
        sample, folds = graph.subset(kept), fold_of_zone[kept]
        wording, rows = self._wording(sample), np.searchsorted(kept, examples)
        truth = np.eye(len(graph.classes), dtype=np.float32)[sample.labels[rows]]
        targets = np.hstack([truth, wording.prior[rows]]) - np.float32(1 / len(graph.classes))
        # The constant learns how common each class is, which picked labels cannot tell.
        penalties, bias = self.settings.penalty / weights, BIAS * fairness
        self._ridge = Ridge.fit(wording, rows, targets, penalties, folds[rows], FOLDS, bias)
        self._reliance = 1 - fairness * (1 - deference.reliance(wording.prior[rows], sample.labels[rows]))
        held_out = self._fit_stacks(sample, wording, folds, np.searchsorted(kept, checked))
        self._ridge = self._ridge.final()
        self._stack = Stack.trusting(WORDING_TRUST, len(graph.classes)).towards(self._stack, fairness)
        self._blank_stack = untaught_blank.towards(self._blank_stack, fairness)
        self._kin_weight *= fairness
        return FitReport(HeldOut(checked, held_out) if by_region and fairness >= FAIR_ENOUGH else None)

    def predict(self, graph: ZoneGraph, rows: Indices) -> Floats:
        """Give each of the zones in `rows` a probability for each class."""
        graph = self._visible(graph if self.settings.plan_labels else graph.hide_labels(graph.labelled))
        kept = _needed(graph, rows)
        near, places = graph.subset(kept), np.searchsorted(kept, rows)
        wording = self._wording(near)
        opinions = self._opinions(wording, np.zeros(len(near), dtype=np.int64))
        classes = _likely_classes(near, opinions)
        classes[near.labelled] = np.eye(len(near.classes))[near.labels[near.labelled]]
        inputs = self._inputs(near, places, opinions, classes)
        probabilities = self._deferring(self._stack.probabilities(inputs), wording.prior[places], inputs)
        if len(blank := np.flatnonzero(near.text_rows[places] == NO_TEXT)):
            inputs = self._blank_inputs(near, places[blank], opinions, classes)
            probabilities[blank] = self._blank_stack.probabilities(inputs)
        if not len(graph.labelled):
            return probabilities
        votes = self._kin_weight * context.kin_shares(graph) + context.COPY_WEIGHT * context.copy_votes(graph)
        return context.with_votes(probabilities, votes[rows])

    def state(self) -> State:
        """Give all that `fit` learned."""
        state = {"centre": self._centre, "shape_scale": self._shape_scale}
        state |= {"kin_weight": np.array(self._kin_weight), "reliance": np.array(self._reliance)}
        for name, part in (("ridge", self._ridge), ("stack", self._stack), ("blank_stack", self._blank_stack)):
            state |= nested(name, vars(part))
        return state | self._prior.state()

    def restore(self, state: State) -> None:
        """Take back what `state` gave."""
        self._prior = Prior.restore(state)
        self._centre, self._shape_scale = state["centre"], state["shape_scale"]
        self._kin_weight, self._reliance = float(state["kin_weight"]), float(state["reliance"])
        self._ridge = Ridge(**part_of(state, "ridge"))
        self._stack, self._blank_stack = Stack(**part_of(state, "stack")), Stack(**part_of(state, "blank_stack"))

    def _fit_stacks(self, graph: ZoneGraph, wording: Wording, folds: Indices, rows: Indices) -> Floats:
        """Fit the stacks on opinions from fits that left out each zone's fold. Give `rows` held-out answers."""
        opinions = self._opinions(wording, folds)
        classes = _likely_classes(graph, opinions)
        probabilities = np.zeros((len(rows), len(graph.classes)), dtype=np.float32)
        blank = graph.text_rows[rows] == NO_TEXT
        if len(worded := rows[~blank]):
            inputs = self._inputs(graph, worded, opinions, classes)
            stacked = self._fit_stack(graph.subset(worded), inputs, folds[worded] % STACK_FOLDS)
            probabilities[~blank] = self._deferring(stacked, wording.prior[worded], inputs)
        if len(rows):
            hidden = self._opinions(self._wording(_hide_texts(graph)), folds)
            classes[(graph.keys >> 1) % 100 < 100 * HIDDEN_SHARE] = 0
            used = blank | (np.arange(len(rows)) < STACK_ZONES)
            inputs, labels = self._blank_inputs(graph, rows[used], hidden, classes), graph.labels[rows[used]]
            first = np.arange(min(len(rows), STACK_ZONES))
            weights, width = np.ones(len(first), dtype=np.float32), len(inputs.features)
            if blank.any():
                stack_folds = folds[rows[used]] % STACK_FOLDS
                crossed = self._blank_stack.cross_fit(inputs, labels, stack_folds, first, weights, width)
                probabilities[blank] = crossed[blank[used]]
            self._blank_stack = self._blank_stack.refit(inputs.take(first), labels[first], weights, width)
        return probabilities

    def _fit_stack(self, graph: ZoneGraph, inputs: Inputs, folds: Indices) -> Floats:
        """Fit the stack for zones with text. It reads shape and neighbours only if that pays on held-out folds."""
        rows, weights = _balanced(graph)
        plain, rich = 1 + len(graph.classes), len(inputs.features)
        trials = {
            width: self._stack.cross_fit(inputs, graph.labels, folds, rows, weights, width) for width in (plain, rich)
        }
        scores = {width: f1_macro(graph.labels, trial.argmax(axis=1)) for width, trial in trials.items()}
        width = rich if scores[rich] > scores[plain] + CONTEXT_GAIN else plain
        self._stack = self._stack.refit(inputs.take(rows), graph.labels[rows], weights, width)
        shares = context.kin_shares(graph)
        self._kin_weight = context.fit_kin_weight(trials[width][rows], shares[rows], graph.labels[rows], weights)
        return trials[width]

    def _deferring(self, probabilities: Floats, prior: Floats, inputs: Inputs) -> Floats:
        """Mix in the answer with no labels, where the examples say little of a zone and bear the prior out."""
        share = self._reliance * deference.strangeness(prior, inputs.opinions[1].T)[:, None]
        untaught = _by_wording(_as_opinions(np.zeros_like(prior.T), prior.T))
        mixed: Floats = share * untaught + (1 - share) * probabilities
        return mixed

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
        taught, explained = np.split(self._ridge.scores(wording, fit_of_zone).T, 2)
        return _as_opinions(taught, wording.prior.T - explained)

    def _inputs(self, graph: ZoneGraph, rows: Indices, opinions: Floats, classes: Floats) -> Inputs:
        """Offer a constant, each class's score (one class can speak for another), then shape and neighbours."""
        own = opinions.take(rows, axis=-1)
        shape = context.shape_features(self._shapes(graph)[rows])
        neighbours = context.neighbour_features(graph, classes * self.settings.neighbours)[rows]
        return Inputs(own, np.vstack([np.ones_like(own[0, :1]), 3 * own[0], shape.T, neighbours.T]))

    def _blank_inputs(self, graph: ZoneGraph, rows: Indices, opinions: Floats, classes: Floats) -> Inputs:
        inputs = self._inputs(graph, rows, opinions, classes)
        peers = context.peer_opinions(graph, rows, classes * self.settings.neighbours, self._shapes(graph))
        return Inputs(np.vstack([inputs.opinions, peers]), np.vstack([inputs.features, *peers]))

    def _shapes(self, graph: ZoneGraph) -> Floats:
        return context.shape_scores(graph, self._shape_scale) * np.float32(self.settings.shape)


def _needed(graph: ZoneGraph, rows: Indices) -> Indices:
    """List the zones that the answers for `rows` depend on."""
    return np.union1d(graph.surroundings(rows, 1), graph.surroundings(rows[graph.text_rows[rows] == NO_TEXT], 2))


def _as_opinions(taught: Floats, left: Floats) -> Floats:
    """Give what the labels teach, what is left of the prior, and the logarithm of both: (3, classes, zones)."""
    return np.stack([taught, left, np.log((taught + left).clip(0) + 0.1 / len(left))])


def _by_wording(opinions: Floats) -> Floats:
    return Stack.trusting(WORDING_TRUST, opinions.shape[1]).probabilities(Inputs(opinions, opinions[0]))


def _likely_classes(graph: ZoneGraph, opinions: Floats) -> Floats:
    """Give what each zone's wording alone says of its class; zeros where it has neither text nor symbol."""
    classes = _by_wording(opinions)
    classes[(graph.text_rows == NO_TEXT) & (graph.symbols == "")] = 0
    return classes


def _balanced(graph: ZoneGraph) -> tuple[Indices, Floats]:
    """Thin and weigh zones so that neither copies nor large classes swamp the loss. A region's text weighs about 1."""
    texts = context.group_numbers(graph.regions, graph.text_rows).max() + 1
    rows, weights = thin_copies(graph, graph.labelled, STACK_ZONES)
    weights = weights * np.bincount(graph.labels[rows], weights)[graph.labels[rows]] ** (BALANCE - 1)
    return rows, (weights * texts / weights.sum()).astype(np.float32)


def _hide_texts(graph: ZoneGraph) -> ZoneGraph:
    """Take away every text, and with it the symbol of half the zones that had one."""
    bare = (graph.text_rows != NO_TEXT) & (graph.keys % 2 == 0)
    return replace(graph, text_rows=np.full(len(graph), NO_TEXT), symbols=np.where(bare, "", graph.symbols))
