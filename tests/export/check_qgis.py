"""Follows docs/gis.md in real QGIS, headless: python tests/export/check_qgis.py FOLDER QGIS_PYTHON...

QGIS_PYTHON is a command that starts a Python with PyQGIS, such as `micromamba run -n qgis python`.
The pictures stay in FOLDER, to be looked at.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
from psycopg.conninfo import make_conninfo

from zoneclf import Dataset
from zoneclf.db import Database
from zoneclf.db.embedded import EmbeddedServer
from zoneclf.db.roles import create_roles
from zoneclf.synthetic import Recipe, write_file

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def check(folder, qgis_python, server):
    url = server.start()
    towns = Dataset("Łódź's towns", url)
    towns.run(write_file(folder / "plan.gpkg", Recipe(800, plan_zones=200, without_label=0.7)), encoder=ENCODER)
    zones = towns.zones()
    zones[["geometry", "text"]][:50].to_file(old := folder / "old.geojson")
    towns.ingest(old, plan="the 'old' one", valid_to="2019-12-31", new_plan=True)
    towns.review_overlay(zones.area_m2.idxmax(), True)
    create_roles(Database(url))
    with psycopg.connect(url) as connection:
        connection.execute("CREATE ROLE planner LOGIN IN ROLE zoneclf_reviewer")
        connection.execute("UPDATE zoneclf_store.plan SET valid_from = '2000-01-01'")
    planner = Dataset(towns.name, make_conninfo(url, user="planner"))
    for name in ("map.qgz", "map.gpkg"):
        planner.export(folder / name, overwrite=True)
    before = planner.predictions()
    fid = before.query("class_source == 'prediction' and not overlay").confidence.idxmin()
    label = before.runner_up[fid]

    server.stop()
    server.start()
    session = [*qgis_python, Path(__file__).with_name("qgis_session.py"), folder, str(len(before)), str(fid), label]
    subprocess.run(session, env=os.environ | {"QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": ""}, check=True)

    towns = Dataset(towns.name, url)
    assert towns.view("reviews").dropna(subset="label")[["fid", "label", "reviewed_by"]].values.tolist() == [
        [fid, label, "planner"]
    ]
    assert towns.train().labelled_zones == before.label.count() + 1
    towns.predict()
    after = towns.predictions().loc[fid]
    assert (after.final_class, after.class_source) == (label, "review")
    history = towns.view("prediction_history")
    assert sorted(history.model_id[history.fid == fid]) == [1, 2]
    print(f"Zone {fid} went from {before.predicted[fid]} to {label}. The pictures are in {folder}.")


if __name__ == "__main__":
    (pictures := Path(sys.argv[1]).resolve()).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        embedded = EmbeddedServer(Path(home))
        try:
            check(pictures, sys.argv[2:], embedded)
        finally:
            embedded.stop()
