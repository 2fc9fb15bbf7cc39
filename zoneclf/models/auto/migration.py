"""Rewrites the state of an `auto` model of format 1 as that of today's model.

Format 1 scored the same features by a ridge regression, and weighed those scores and its prior by a second, linear
stage. The two multiply out into one set of weights. Today's knowledge takes the place of its lists of words.
"""

from __future__ import annotations

import json

import numpy as np

from zoneclf.knowledge.reading import kinds
from zoneclf.knowledge.schemes.hilucs import lineage
from zoneclf.knowledge.terms import hashed, unit
from zoneclf.models.auto.context import PEER_TRUST
from zoneclf.models.auto.model import SCALES
from zoneclf.models.base import State, nested

SCORE_SCALE = 3  # format 1 multiplied the scores by this before its second stage
LOG_PER_PROBABILITY = 0.25  # the weight on a sure prior's logarithm that does what a weight of 1 on the prior did
USES_SCALE = 0.4
NO_CLASS_LOGIT = -12.0  # a model that had labels gave every zone a class
RENAMED = {"embedding": "embedding", "text": "ngrams", "code": "symbols", "bias": "constant"}


def from_format_1(old: State) -> State:
    """Give the new state. It needs nothing but the old one."""
    stack, blank_stack = old["stack.weights"], old["blank_stack.weights"]
    classes, (labels_trust, prior_trust, log_trust) = len(stack), old["stack.trust"]
    # Where the labels had not borne the prior out, it counted only as far as they left it unexplained: hardly at all.
    prior_trust = prior_trust * old.get("reliance", 1)
    mixing = (labels_trust + 2 * log_trust) * np.eye(classes, dtype=np.float32)
    mixing += SCORE_SCALE * stack[:, 1 : 1 + classes].T if stack.size else 0
    weights = {}
    for old_name, name in RENAMED.items():
        by_labels, by_prior = np.split(old[f"ridge.{old_name}"][:, -1], 2, axis=1)
        weights[name] = np.pad(by_labels @ mixing - (prior_trust + 2 * log_trust) * by_prior, [(0, 0), (0, 1)])
    # Format 1 hashed the uses that a text names among its n-grams.
    uses = unit(hashed([[f"#{use}" for use in lineage(kind.use)] for kind in kinds()], len(weights["ngrams"])))
    weights["kinds"] = USES_SCALE * (uses @ weights["ngrams"])
    if weights["embedding"].any() or weights["symbols"].any():
        weights["constant"] += np.r_[stack[:, 0] if stack.size else np.zeros(classes), NO_CLASS_LOGIT]
    weights = {name: each / np.float32(SCALES.get(name, 1)) for name, each in weights.items()}
    context = np.zeros((0, classes), dtype=np.float32)
    if blank_stack.size:
        context = np.delete(blank_stack.T, slice(1, 1 + classes), axis=0)
        context[-2 * classes :] += np.vstack(
            [(trust - PEER_TRUST) * np.eye(classes) for trust in old["blank_stack.trust"][-2:]]
        )
        by_labels = np.split(old["ridge.bias"][0, -1], 2)[0]
        context[0] += (
            old["blank_stack.trust"][0] * by_labels + SCORE_SCALE * blank_stack[:, 1 : 1 + classes] @ by_labels
        )
    surroundings = {"shape_scale": old["shape_scale"], "weights": context}
    return {
        "scheme": np.array(json.dumps(json.loads(old["knowledge"].tobytes())[0])),
        "centre": old["centre"],
        "trust": np.array(log_trust + LOG_PER_PROBABILITY * prior_trust * (1 - log_trust)),
        "kinds": np.array(list(map(str, kinds()))),
        **nested("weights", weights),
        **nested("blank", surroundings),
        **nested("coded", surroundings),
    }
