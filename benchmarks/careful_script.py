"""`careful_script.py PLAN OUT.gpkg ENCODER WORDS bfloat16|float32`: what a careful data scientist would write.

It measures the boundaries that zones share exactly, encodes each distinct text once, fits a logistic regression and
writes the classified map. The geometry is worked out in a thread while the encoder loads and runs.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import geopandas
import pandas as pd
import shapely


def shared_boundaries(outlines: geopandas.GeoSeries) -> pd.DataFrame:
    shapes = outlines.to_crs(outlines.estimate_utm_crs()).to_numpy()
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    pairs = shapely.STRtree(shapes).query(shapes, predicate="intersects")
    one, other = pairs[:, pairs[0] < pairs[1]]
    borders = shapely.boundary(shapes)
    metres = shapely.length(shapely.intersection(borders[one], borders[other]))
    return pd.DataFrame({"zone": one, "neighbour": other, "shared_length_m": metres})


def classify(zones: pd.DataFrame, encoder: str, words: int, precision: str) -> pd.Series:
    from sentence_transformers import SentenceTransformer
    from sklearn.linear_model import LogisticRegression

    cuts = {text: " ".join(text.split()[:words]) for text in zones.text.dropna().unique()}
    rows, texts = pd.factorize(zones.text.map(cuts).fillna(""))
    network = SentenceTransformer(encoder, device="cpu", local_files_only=True, model_kwargs={"dtype": precision})
    vectors = network.encode(list(texts), batch_size=8, normalize_embeddings=True)
    examples = pd.DataFrame({"row": rows, "label": zones.label}).dropna().drop_duplicates()
    model = LogisticRegression(C=30, max_iter=300).fit(vectors[examples.row], examples.label)
    return pd.Series(model.predict(vectors)[rows], zones.index)


def main(plan: str, out: str, encoder: str, words: str, precision: str) -> None:
    zones = geopandas.read_file(plan, use_arrow=True).dropna(subset="geometry")
    with ThreadPoolExecutor(1) as pool:
        boundaries = pool.submit(shared_boundaries, zones.geometry.copy())
        zones.assign(predicted=classify(zones, encoder, int(words), precision)).to_file(out, use_arrow=True)
        print(f"{len(boundaries.result()):,} pairs of neighbours")


if __name__ == "__main__":
    main(*sys.argv[1:])
