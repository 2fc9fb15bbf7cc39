"""`auto`: what the knowledge says of each legend entry, corrected by the labels."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from zoneclf.graph.arrays import NO_TEXT, Floats, Indices, ZoneGraph
from zoneclf.knowledge.classes import ClassMap, phrases
from zoneclf.knowledge.reading import Embedded, kinds
from zoneclf.knowledge.schemes import Scheme
from zoneclf.knowledge.terms import distinct, text_terms
from zoneclf.models.auto import examples
from zoneclf.models.auto.context import Context
from zoneclf.models.auto.entries import Entries, Knowledge
from zoneclf.models.auto.explanations import explain
from zoneclf.models.auto.learner import Learner, symbol_terms
from zoneclf.models.auto.regression import Table
from zoneclf.models.base import Answers, Explanation, FitReport, HeldOut, Model, State, nested, part_of
from zoneclf.models.settings import CheckedSettings, setting

MOST_ZONES = 30_000  # that training reads besides its examples
VALIDATION_ZONES = 8000
NGRAM_COLUMNS = 2**14
TRUSTS = (1.0, 0.5, 0.0)  # in the knowledge, of which a sample of labels chooses one
NAME_LABELS = 40  # the reading of a class from its name counts as much as this many labels
PENALTY_UNIT = 6.0
SCALES = {"embedding": 1.2, "symbols": 1.5, "kinds": 0.9, "constant": 0.5}  # the length of each kind of feature
SURE = 0.9  # an answer that shape and neighbours may learn from
OWN_CLASS = 0.99  # the probability that a class file's own words and symbols give
TIE = 0.01  # where all classes are this close, nothing tells them apart
LEAST_CONTEXT = 0.4  # shape and neighbours give a class only if it is this likely
COPY_WEIGHT = 4.0  # of each labelled zone of the same entry, where the model's own answer weighs 1


@dataclass(frozen=True)
class _Read:
    """A graph's entries with all that is known of them before the labels. The last column of `prior` is no class."""

    entries: Entries
    known: Knowledge
    prior: Floats
    own_evidence: dict[int, str]


class Auto(Model):
    """Three stages, on the legend entries of whole plans.

    1. The knowledge reads each entry's text and symbol. It needs no label.
    2. A logistic regression starts from that answer, and learns how the labels differ from it.
    3. An entry with no text, whose symbol tells nothing, takes after its zones' shapes and neighbours.
    """

    reads_plans = True
    hops = 0
    _classes: ClassMap | None  # made on first use, as that needs the encoder

    @dataclass(frozen=True)
    class Settings(CheckedSettings):
        """`examples` bounds the entries that it learns from. The switches turn off one kind of feature."""

        penalty: float = setting(3.5, 0.01, 1000.0)
        examples: int = setting(12_000, 1, 100_000)
        embedding: bool = True
        ngrams: bool = True
        symbols: bool = True
        knowledge: bool = True
        shape: bool = True
        neighbours: bool = True
        plan_labels: bool = True

    def fit(self, graph: ZoneGraph, scheme: Scheme) -> FitReport:
        """Learn from the labelled zones, if there are any."""
        kept = np.arange(len(graph))
        if len(graph) > MOST_ZONES:  # zones are in the order of their hashes, so the first are a sample
            sample = np.r_[kept[: MOST_ZONES // 2], graph.surroundings(kept[:1000], 2)[:MOST_ZONES]]
            kept = np.union1d(sample, examples.chosen_zones(graph, self.settings.examples))
        graph = self._visible(graph.subset(kept))
        self._scheme, self._classes, self._kinds = scheme, None, list(map(str, kinds()))
        read = self._read(graph)
        entries = read.entries
        self._centre = entries.vectors.sum(axis=0) / np.float32(len(entries.vectors) + 1)
        folds, by_region = examples.folds_of(graph, entries, self.seed)
        is_sample, is_exact = examples.is_sample(graph, entries), self._class_map(graph).is_exact
        answers, held_out = self._learn(graph, read, folds, is_sample=is_sample, by_region=by_region)
        classes = _sure_classes(graph, entries, answers)
        # An unknown symbol hides all zones of its entry at once, while a zone with no wording may lie among its like.
        entry_keys = graph.keys[entries.zones][entries.of_zone]
        self._blank, self._coded = (Context.fit(graph, classes, keys >> 8) for keys in (graph.keys, entry_keys))
        if not (is_sample and by_region):
            return FitReport(calibrated=not is_sample and self.settings.knowledge and is_exact)
        checked = graph.labelled[:VALIDATION_ZONES]
        unlabelled = graph.hide_labels(graph.labelled)
        return FitReport(HeldOut(kept[checked], _spread(self._by_zone(unlabelled, entries, held_out)[0][checked])))

    def predict(self, graph: ZoneGraph, rows: Indices) -> Floats:
        """Give each of the zones in `rows` a probability for each class."""
        return self.answer(graph, rows).probabilities

    def answer(self, graph: ZoneGraph, rows: Indices) -> Answers:
        """Also tell which zones have no class, and why the others have theirs."""
        graph = self._visible(graph if self.settings.plan_labels else graph.hide_labels(graph.labelled))
        read = self._read(graph)
        entries, by_entry = read.entries, read.prior
        if weights := self._learner.weights:
            by_entry = self._learner.probabilities(self._tables(read, len(weights["ngrams"])), read.prior)
        by_zone, by_context = self._by_zone(graph, entries, by_entry)
        votes = COPY_WEIGHT * _copy_votes(graph, entries)
        voted = (votes.sum(axis=1) > 0)[rows]
        found = ((by_zone + votes) / (1 + votes.sum(axis=1, keepdims=True)))[rows]
        explained = explain(entries, read.known, self._class_map(graph), by_entry[:, :-1].argmax(axis=1))
        overruled = found[:, :-1].argmax(axis=1) != by_entry[entries.of_zone[rows], :-1].argmax(axis=1)
        cases, case_of_row = distinct(
            zip(*(each.tolist() for each in (entries.of_zone[rows], voted & overruled, by_context[rows])), strict=True)
        )
        explanations = [
            self._explanation(explained[entry], read.own_evidence.get(entry), *how) for entry, *how in cases
        ]
        is_guess = (np.ptp(found[:, :-1], axis=1) < TIE) | (by_context[rows] & (found.max(axis=1) < LEAST_CONTEXT))
        return Answers(_spread(found), np.maximum(found[:, -1], is_guess), explanations, case_of_row)

    def state(self) -> State:
        """Give all that `fit` learned. The knowledge is not part of it."""
        state: State = {"centre": self._centre, "trust": np.array(self._learner.trust), "kinds": np.array(self._kinds)}
        state["scheme"] = np.array(json.dumps(self._scheme.definition))
        contexts = nested("blank", vars(self._blank)) | nested("coded", vars(self._coded))
        return state | nested("weights", self._learner.weights) | contexts

    def restore(self, state: State) -> None:
        """Take back what `state` gave."""
        self._scheme, self._classes = Scheme.from_definition(json.loads(state["scheme"].item())), None
        self._centre, self._kinds = state["centre"], state["kinds"].tolist()
        self._learner = Learner(float(state["trust"]), part_of(state, "weights"))
        self._blank, self._coded = Context(**part_of(state, "blank")), Context(**part_of(state, "coded"))

    def _learn(
        self, graph: ZoneGraph, read: _Read, folds: Indices, *, is_sample: bool, by_region: bool
    ) -> tuple[Floats, Floats]:
        """Fit the learner. Give its answer for each entry, and that of the fit which left the entry's fold out."""
        entries, prior, held_out = read.entries, read.prior, read.prior.copy()
        chosen = examples.labelled(graph, entries, folds, self.settings.examples)
        if not len(chosen.rows):
            self._learner = Learner(1.0, {})
            return prior, held_out
        tables, trusts = self._tables(read, NGRAM_COLUMNS), list(TRUSTS)
        if not is_sample:
            # Corrections must not teach what holds for all entries, or for all of a use whose class is certain.
            del tables["constant"]
            if self._class_map(graph).is_exact:
                del tables["kinds"]
                trusts = [1.0]
            else:
                trusts = [NAME_LABELS / (NAME_LABELS + len(chosen.rows))]
            chosen = examples.with_anchors(chosen, graph, entries, prior)
        elif by_region:
            chosen = replace(chosen, regions=graph.regions[entries.zones[chosen.rows]])
        chosen = replace(chosen, weights=chosen.weights * np.float32(PENALTY_UNIT / self.settings.penalty))
        self._learner, without_fold = Learner.fit(tables, prior, chosen, trusts)
        for fold, learner in without_fold.items():
            held_out[folds == fold] = learner.probabilities(tables, prior)[folds == fold]
        return self._learner.probabilities(tables, prior), held_out

    def _visible(self, graph: ZoneGraph) -> ZoneGraph:
        """Hide what the settings turn off, and the edges between plans: a prediction reads its own plan only."""
        edges = graph.weights.tocoo(copy=True)
        edges.data *= (graph.plans[edges.row] == graph.plans[edges.col]) & self.settings.neighbours
        edges.eliminate_zeros()
        hidden: dict[str, Any] = {"weights": edges.tocsr(), "shapes": graph.shapes * self.settings.shape}
        hidden |= {} if self.settings.symbols else {"symbols": np.full(len(graph), "", dtype=object)}
        hidden |= {} if self.settings.embedding else {"encoder": None}
        return replace(graph, **hidden)

    def _class_map(self, graph: ZoneGraph) -> ClassMap:
        if self._classes is None:
            texts, embedded = [text for _, text in phrases(self._scheme)], None
            if texts and graph.encoder and graph.embed:
                embedded = Embedded(graph.embed(texts), graph.encoder, graph.embed)
            self._classes = ClassMap(self._scheme, embedded)
        return self._classes

    def _read(self, graph: ZoneGraph) -> _Read:
        entries, classes = Entries.of(graph), self._class_map(graph)
        known = Knowledge.of(graph, entries) if self.settings.knowledge else Knowledge.nothing(entries)
        prior = classes.probabilities(known.joined, known.by_text.purposes, entries.vectors)
        prior = np.column_stack([prior, (1 - prior.sum(axis=1)).clip(0)])
        own_evidence = {}
        for row, (text, onward, symbol) in enumerate(zip(entries.texts, entries.onward, entries.symbols, strict=True)):
            if own := classes.own_class(f"{text} {onward}", symbol):
                prior[row] *= 1 - OWN_CLASS
                prior[row, own[0]] += OWN_CLASS
                own_evidence[row] = own[1]
        return _Read(entries, known, prior, own_evidence)

    def _tables(self, read: _Read, ngram_columns: int) -> dict[str, Table]:
        """Give the entries' features. Kinds are matched by name, as the knowledge may have changed since the fit."""
        entries, columns = read.entries, {str(kind): column for column, kind in enumerate(kinds())}
        vectors = (
            (entries.vectors - self._centre) * entries.vectors.any(axis=1, keepdims=True) * self.settings.embedding
        )
        texts, rows = distinct(entries.texts if self.settings.ngrams else [""] * len(entries.texts))
        by_kind = np.pad(read.known.joined, [(0, 0), (0, 1)])[:, [columns.get(name, -1) for name in self._kinds]]
        return {
            "embedding": vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6) * SCALES["embedding"],
            "ngrams": text_terms(texts, ngram_columns)[rows],
            "symbols": symbol_terms(entries.symbols) * np.float32(SCALES["symbols"]),
            "kinds": np.sqrt(by_kind) * np.float32(SCALES["kinds"]),
            "constant": np.full((len(rows), 1), SCALES["constant"], dtype=np.float32),
        }

    def _by_zone(self, graph: ZoneGraph, entries: Entries, by_entry: Floats) -> tuple[Floats, Any]:
        """Give each zone its entry's answer. Without a text, shape and neighbours fill in what that leaves open."""
        found, classes = by_entry[entries.of_zone], _sure_classes(graph, entries, by_entry)
        blank = np.isin(entries.of_zone, entries.blank)
        found[blank] = np.eye(found.shape[1], dtype=np.float32)[-1]
        is_open = (
            (graph.text_rows == NO_TEXT)
            & (found[:, -1] > 1 - SURE)
            & (np.diff(graph.weights.indptr) > 0 if self.settings.neighbours else True)
        )
        by_context = np.zeros(len(graph), dtype=bool)
        for context, marked, pools in (
            (self._blank, blank, np.arange(len(graph))),
            (self._coded, ~blank, entries.of_zone),
        ):
            if len(rows := np.flatnonzero(is_open & marked)) and len(context.weights):
                found[rows, :-1] += found[rows, -1:] * context.probabilities(graph, rows, classes, pools[rows])
                by_context[rows], found[rows, -1] = found[rows, -1] > 0.5, 0
        return found, by_context

    def _explanation(
        self, known: Explanation, own_evidence: str | None, by_votes: bool, by_context: bool
    ) -> Explanation:
        if by_votes:
            return Explanation(evidence="the labels of other zones of its legend entry")
        if by_context:
            return Explanation(
                "its shape and neighbours", (), (), "only its shape and neighbours tell", known.why_no_class
            )
        if own_evidence:
            return known._replace(evidence=own_evidence, doubt=None)
        return known._replace(
            evidence=known.evidence or ("labelled zones that read like it" if self._learner.weights else None)
        )


def _sure_classes(graph: ZoneGraph, entries: Entries, by_entry: Floats) -> Floats:
    """Mark each zone's label, or else its entry's class if that is sure. Other zones get a row of zeros."""
    classes = (by_entry[:, :-1] > SURE).astype(np.float32)
    classes[entries.blank] = 0
    classes = classes[entries.of_zone]
    classes[graph.labelled] = np.eye(classes.shape[1])[graph.labels[graph.labelled]]
    return classes


def _copy_votes(graph: ZoneGraph, entries: Entries) -> Floats:
    """Count the labels of the other zones of each zone's entry."""
    own = graph.labelled, graph.labels[graph.labelled]
    counts = np.zeros((len(entries.zones), len(graph.classes) + 1), dtype=np.float32)
    np.add.at(counts, (entries.of_zone[own[0]], own[1]), 1)
    counts[entries.blank] = 0
    votes = counts[entries.of_zone]
    votes[own] -= 1
    return votes.clip(0)


def _spread(probabilities: Floats) -> Floats:
    """Share the probability of no class out among the classes."""
    return probabilities[:, :-1] + probabilities[:, -1:] / np.float32(probabilities.shape[1] - 1)
