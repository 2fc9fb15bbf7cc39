"""A database of the first schema opens with its zones, reviews, labels, passages and predictions."""

import json
import os

import pytest

from tests.record.conftest import Town
from zoneclf.db.upgrade import downgrade, upgrade

DOCUMENT = [["§ 1", 1, True, None], ["Nothing that any matcher would give to a zone.", 1, False, None]]
SETUP = """
    SET search_path = zoneclf_store, public;
    INSERT INTO plan (dataset, name, source_path, source_layer, source_fingerprint, zone_count)
    VALUES ('d', 'town', {path}, 'town', 'unknown/1', 6);
    INSERT INTO zone (plan_id, dataset, plan, region, zone_id, symbol, name, map_text, area_m2, perimeter_m, geom)
    SELECT 1, 'd', 'town', 'town', '0' || n, symbol, name, name, 1e4, 400,
           ST_Multi(ST_Transform(ST_MakeEnvelope(499900 + 100 * n, 400000, 500000 + 100 * n, 400100, 2180), 4326))
    FROM unnest(string_to_array('A R R I C A', ' '),
                string_to_array('Agricultural Residential Residential Industrial Commercial Agricultural', ' '))
         WITH ORDINALITY AS given (symbol, name, n);
    INSERT INTO prediction (fid, run_id, zone_revision, model_id, predicted, calibrated, confidence, lesson,
                            needs_review, unfamiliar, probabilities)
    SELECT fid, 1, revision, 1, 'farms', true, 0.5, 0.5, fid = 6, false, '{{0.5}}' FROM zone;

    INSERT INTO review (dataset, fid, plan, zone_id, symbol, text_hash, label, whole_group, reviewed_by, database_role)
    VALUES ('d', 2, 'town', '02', 'R', md5('Residential')::uuid, 'homes', true, 'office', 'role'),
           ('d', 3, 'town', '03', 'R', md5('Residential')::uuid, 'shops', false, 'office', 'role'),
           ('d', 1, 'town', '01', 'I', md5('Industrial')::uuid, 'works', false, 'office', 'role'),
           ('d', NULL, 'town', '07', 'C', md5('Commercial Shops and offices')::uuid, 'shops', false, 'office', 'role');
    UPDATE zone SET reviewed_label = label, review_outdated = zone.fid = 1 FROM review WHERE review.fid = zone.fid;

    INSERT INTO supplied_file (plan_id, path, kind, named_region, whole_plan, position, digest, lines)
    VALUES (1, '/gone/labels.csv', 'labels', '', false, 0, '', NULL),
           (1, '/gone/bylaw.pdf', 'provisions', '', false, 1, '', {lines});
    INSERT INTO supplied_row (file_id, number, place, zone_id, label) VALUES (1, 2, 'row 2', '4.0', 'works');
    UPDATE zone SET supplied_label = 'works' WHERE fid = 4;
    UPDATE zone SET supplied_text = 'Shops and offices' WHERE fid = 5;
    INSERT INTO passage VALUES (5, 'bylaw.pdf', 7, '§ 3', 'symbol', 0.9);
"""


@pytest.fixture
def town(database, tmp_path, sql):
    downgrade(database, "0001")
    town = Town(tmp_path, sql)
    sql(SETUP.format(path=f"'{tmp_path}/town.gpkg'", lines=f"'{json.dumps(DOCUMENT)}'"))
    assert upgrade(database)
    return town


def test_all_that_was_stored_shows(town):
    assert town.along() == ["farms", "homes", "shops", "works", "farms", "farms"]
    assert town.along("predicted") == ["farms"] * 6
    assert town.along("review_reason") == ["changed since its review", None, None, None, None, "low confidence"]
    assert town.states() == ["current", "current", "outdated", "vanished"]
    assert town.sql("SELECT symbol, zones, page FROM zoneclf.crosswalk ORDER BY 1") == [
        ("A", 2, None),
        ("C", 1, 7),
        ("I", 1, None),
        ("R", 2, None),
    ]


def test_the_old_decisions_stay_on_their_ground_through_the_next_update(town):
    text = town.along("text")[4]
    zones = town.row("IRRICAC", zone_id=["06", "05", "04", "03", "02", "01", "07"])
    zones.loc[2, "name"] = "Residential, with more of the standard's words"
    town.load(zones)
    assert town.along("coalesce(reviewed_label, label)") == ["works", "homes", "shops", "works", None, None, "shops"]
    assert (town.states(), town.along("text")[4]) == (["current"] * 4, text)
    assert town.sql("SELECT old_symbol, new_symbol FROM zoneclf.zone_changes") == [("A", "I")]
    town.review(1, "farms", whole_group=True)
    assert town.along("reviewed_label")[1:3] == ["farms", "shops"]


def test_a_file_that_has_moved_since_is_recognised(town):
    report = town.load(town.row("ARRICA", zone_id=[f"0{n}" for n in range(1, 7)]), "elsewhere/town")
    assert (report.name, report.added, report.removed, town.along()[2]) == ("town", 0, 0, "shops")


def test_a_file_that_has_been_edited_since_is_seen(town):
    path = town.save(town.row("ARRICC"))
    assert town.dataset.status().datasets[0]["edited_files"] == [str(path)]
    os.utime(path, (0, 0))
    assert town.dataset.status().datasets[0]["edited_files"] == []


def test_a_downgrade_keeps_each_zones_reviewed_class(town, database):
    town.review(0, "shops", whole_group=True)
    before = town.along("reviewed_label")
    downgrade(database, "0001")
    upgrade(database)
    town.load(town.row("ARRICA"))
    assert town.along("reviewed_label") == before == ["shops", "homes", "shops", None, None, "shops"]
