"""`papers_stack.py train|predict PLAN FOLDER`: the job with GeoPandas, libpysal, sentence-transformers and Spektral.

FOLDER holds the model, and gets predictions.gpkg.
"""

import json
import sys
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
from libpysal.graph import Graph
from sentence_transformers import SentenceTransformer

from benchmarks.reference.environment import run_reference


def main(action: str, plan: str, folder: Path) -> None:
    zones = geopandas.read_file(plan, use_arrow=True)
    weights = Graph.build_contiguity(zones, rook=True).sparse.tocsr()
    weights.eliminate_zeros()
    text_rows, texts = pd.factorize(zones.text.str.split().str[:200].str.join(" "))
    vectors = SentenceTransformer("sentence-transformers/LaBSE").encode(list(texts))
    # Spektral's example has bag-of-words inputs. Without this scaling its network does not learn from embeddings.
    scaling = folder / "scaling.npy"
    if action == "train":
        np.save(scaling, [vectors.mean(axis=0), vectors.std(axis=0)])
    mean, deviation = np.load(scaling)
    arrays = {"features": np.pad((vectors - mean) / deviation, [(0, 1), (0, 0)])[text_rows]}
    if action == "train":
        labels, classes = pd.factorize(zones.label)
        (folder / "classes.json").write_text(json.dumps(list(classes)))
        held_out = zones.region.isin(zones.region[labels >= 0].unique()[::5]).to_numpy()
        arrays |= {
            "labels": labels.clip(0),
            "training": (labels >= 0) & ~held_out,
            "validation": (labels >= 0) & held_out,
        }
    np.savez(folder / "graph.npz", indices=weights.indices, indptr=weights.indptr, **arrays)
    run_reference("chebyshev.py", action, folder / "graph.npz", folder / "model.npz", folder / "probabilities.npy")
    classes = np.array(json.loads((folder / "classes.json").read_text()))
    predicted = classes[np.load(folder / "probabilities.npy").argmax(axis=1)]
    zones.assign(predicted=predicted).to_file(folder / "predictions.gpkg", use_arrow=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
