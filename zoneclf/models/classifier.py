"""A fitted model with all that turns its probabilities into answers: what is trained, stored and predicted with."""

from __future__ import annotations

import io
import json
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zoneclf.errors import ZoneclfError
from zoneclf.graph.arrays import NO_LABEL, NO_TEXT, Floats, Indices, ZoneGraph
from zoneclf.knowledge.schemes import Scheme
from zoneclf.knowledge.terms import distinct
from zoneclf.models import confidence, registry
from zoneclf.models.base import Explanation, FitReport, HeldOut, Model, nested, part_of
from zoneclf.models.recipe import ModelRecipe
from zoneclf.models.validation import copy_weights

FORMAT = 2
NO_CLASS = 0.7  # a zone gets no class where that is at least this likely
RIVAL_SHARE, LEAST_RIVAL = 0.5, 0.1  # a runner-up is named if it has that much of the doubt, and of all
CALIBRATION_ZONES = 50_000
FEWEST_CALIBRATION_GROUPS = 20
DEEPER_SHARE = 0.5
_FIGURES = ("familiar_similarity", "threshold", "temperature", "calibrated", "held_out_f1_macro")


class Note(NamedTuple):
    """What is stored in words with a prediction."""

    review_reason: str | None
    evidence: str | None
    further_classes: tuple[str, ...]
    hilucs: tuple[str, ...]


@dataclass(frozen=True)
class Predictions:
    """The answers for some zones. Classes are indices into the scheme's."""

    probabilities: Floats  # (zones, classes)
    predicted: Indices  # the likeliest class, also where the zone gets none
    has_class: NDArray[np.bool_]
    confidence: Floats  # the probability of the predicted class and of all classes below it
    runner_up: Indices  # NO_LABEL where no other class is possible
    needs_review: NDArray[np.bool_]
    unfamiliar: NDArray[np.bool_]  # the text is unlike all that were labelled in training
    uncertainty: Floats  # how much a label for the zone would teach, from 0 to 1
    notes: list[Note]
    note_of_zone: Indices


@dataclass(frozen=True)
class Classifier:
    """A model, its scheme and its calibration."""

    name: str
    model: Model
    scheme: Scheme
    known_vectors: Floats
    familiar_similarity: float
    threshold: float  # a zone of lower confidence needs review
    temperature: float = 1.0
    calibrated: bool = False
    held_out_f1_macro: float | None = None
    report: FitReport = field(default_factory=FitReport)  # not stored

    @classmethod
    def fit(cls, recipe: ModelRecipe, graph: ZoneGraph, scheme: Scheme) -> Classifier:
        """Fit the recipe's model, and calibrate it on the regions that it held out."""
        model, review_level = registry.create(recipe.model, recipe.settings, recipe.seed), recipe.review_level
        report = model.fit(graph, scheme)
        vectors, similarity = confidence.known_texts(graph)
        stored_vectors = vectors.astype(np.float16).astype(np.float32)
        fitted = cls(
            recipe.model,
            model,
            scheme,
            stored_vectors,
            similarity,
            review_level,
            calibrated=report.calibrated,
            report=report,
        )
        return fitted._calibrate(graph, report.held_out, review_level) if report.held_out else fitted

    def predict(self, graph: ZoneGraph, rows: Indices) -> Predictions:
        """Classify the zones in `rows`. The graph's labels index this classifier's classes."""
        answers = self.model.answer(replace(graph, classes=self.scheme.classes), rows)
        probabilities = confidence.tempered(answers.probabilities, self.temperature)
        predicted, sureness = self._decide(probabilities)
        others = np.where((self._below | self._below.T)[predicted], 0, probabilities)
        runner_up, rivalry = (
            np.where(others.any(axis=1), others.argmax(axis=1), NO_LABEL),
            others.max(axis=1, initial=0),
        )
        texts, text_of_row = np.unique(graph.text_rows[rows], return_inverse=True)
        similarity = confidence.nearest_similarity(graph.vectors[texts], self.known_vectors)[text_of_row]
        unfamiliar = (similarity < self.familiar_similarity) & (graph.text_rows[rows] != NO_TEXT)
        has_class, unsure = answers.no_class < NO_CLASS, sureness < self.threshold
        rival = np.where(rivalry >= np.maximum(RIVAL_SHARE * (1 - sureness), LEAST_RIVAL), runner_up, NO_LABEL)
        facts = answers.explanation_of_zone, has_class, unfamiliar, unsure, rival
        cases, case_of_zone = distinct(zip(*(each.tolist() for each in facts), strict=True))
        notes = [self._note(answers.explanations[number], *case) for number, *case in cases]
        return Predictions(
            probabilities=probabilities,
            predicted=predicted,
            has_class=has_class,
            confidence=sureness,
            runner_up=runner_up,
            needs_review=np.array([note.review_reason is not None for note in notes], dtype=bool)[case_of_zone],
            unfamiliar=unfamiliar,
            uncertainty=(1 - sureness + rivalry).clip(0, 1),
            notes=notes,
            note_of_zone=case_of_zone,
        )

    def to_bytes(self) -> bytes:
        """Write all that `predict` needs as a NumPy archive of plain arrays."""
        header = {
            "format": FORMAT,
            "name": self.name,
            "settings": asdict(self.model.settings),
            "seed": self.model.seed,
            "scheme": self.scheme.definition,
            "figures": {figure: getattr(self, figure) for figure in _FIGURES},
        }
        arrays: dict[str, Any] = nested("model", self.model.state())
        arrays["header"] = np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)
        archive = io.BytesIO()
        np.savez_compressed(archive, allow_pickle=False, known_vectors=self.known_vectors.astype(np.float16), **arrays)
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Classifier:
        """Read what `to_bytes` wrote. It runs no stored code."""
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            if header["format"] > FORMAT:
                raise ZoneclfError("This model was trained by a newer zoneclf. Upgrade zoneclf, or train again.")
            model = registry.create(header["name"], header["settings"], header["seed"])
            state = part_of(archive, "model")
            if (header["format"], header["name"]) == (1, "auto"):
                from zoneclf.models.auto.migration import from_format_1

                state = from_format_1(state)
            model.restore(state)
            vectors = archive["known_vectors"].astype(np.float32)
        return cls(header["name"], model, Scheme.from_definition(header["scheme"]), vectors, **header["figures"])

    def _calibrate(self, graph: ZoneGraph, held_out: HeldOut, review_level: float) -> Classifier:
        sample = np.argsort(held_out.rows)[:CALIBRATION_ZONES]  # rows are in the order of their hashes
        rows, probabilities = held_out.rows[sample], held_out.probabilities[sample]
        labels = graph.labels[rows]
        scored = replace(self, held_out_f1_macro=confidence.f1_macro(labels, self._decide(probabilities)[0]))
        groups = np.unique(graph.regions[rows] * len(graph.texts) + graph.text_rows[rows], return_inverse=True)[1]
        if groups.max() + 1 < FEWEST_CALIBRATION_GROUPS:
            return scored
        temperature = confidence.fit_temperature(probabilities, labels, copy_weights(graph, rows))
        predicted, sureness = self._decide(confidence.tempered(probabilities, temperature))
        threshold = confidence.review_threshold(sureness, self._below[predicted, labels], groups, review_level)
        return replace(scored, temperature=temperature, threshold=threshold, calibrated=True)

    def _decide(self, probabilities: Floats) -> tuple[Indices, Floats]:
        """Choose the deepest class that is likelier than not, with those below it; else the likeliest at the top."""
        with_below = probabilities @ self._below.T.astype(np.float32)
        depth = self._below.sum(axis=0) - 1
        predicted = np.where(with_below > DEEPER_SHARE, depth + with_below, with_below * (depth == 0)).argmax(axis=1)
        return predicted, with_below[np.arange(len(predicted)), predicted].clip(0, 1)

    @cached_property
    def _below(self) -> NDArray[np.bool_]:
        """[i, j] tells whether class j is class i or lies below it."""
        return np.array(self.scheme.descendants)

    def _note(self, why: Explanation, has_class: bool, unfamiliar: bool, unsure: bool, rival: int) -> Note:
        if not has_class:
            return Note(why.why_no_class, None, (), why.hilucs)
        reason = why.doubt
        if unsure and not reason:
            reason = "low confidence" if rival == NO_LABEL else f"it could also be {self.scheme.classes[rival]}"
        return Note(
            reason or ("unlike the labelled texts" if unfamiliar else None),
            why.evidence,
            why.further_classes,
            why.hilucs,
        )
