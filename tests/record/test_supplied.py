"""A row with a zone id stays with the ground and the wording that it was supplied for."""

import shutil

import pandas as pd
import pytest

OUTDATED = "SELECT kind, state, zone_id, symbol, new_symbol, label FROM zoneclf.outdated_decisions"


def test_the_label_of_a_rezoned_zone_is_outdated_though_its_table_is_supplied_again(town):
    labels = town.table(zone_id=list("123"), label=["farms", "works", "shops"])
    town.load(town.row("AIC", zone_id=list("123")), labels=labels)
    assert town.load(town.row("ARC", zone_id=list("123")), labels=labels).outdated_decisions == 1
    assert town.sql(OUTDATED) == [("supplied label", "outdated", "2", "I", "R", "works")]
    town.dataset.ingest(labels=shutil.move(labels, labels.with_name("moved.csv")))
    assert town.along() == ["farms", None, "shops"]
    town.dataset.ingest(labels=town.table("moved.csv", zone_id=list("321"), label=["homes", "works", "farms"]))
    assert town.along() == ["farms", None, "homes"]
    town.load(town.row("AIC", zone_id=list("123")))
    assert town.along() == ["farms", "works", "homes"]


def test_an_edited_row_means_the_zone_as_it_reads_now(town):
    town.load(town.row("AI", zone_id=list("12")), labels=town.table(zone_id=list("12"), label=["farms", "works"]))
    town.load(town.row("AR", zone_id=list("12")))
    town.dataset.ingest(labels=town.table(zone_id=list("12"), label=["farms", "homes"]))
    assert (town.along(), town.sql(OUTDATED)) == (["farms", "homes"], [])


def test_a_row_that_names_the_old_symbol_is_outdated_from_the_start(town):
    labels = town.table(zone_id=list("123"), symbol=list("AIC"), label=["farms", "works", "shops"])
    town.load(town.row("ARC", zone_id=list("123")), labels=labels)
    assert town.along() == ["farms", None, "shops"]


def test_labels_stay_on_their_ground_whichever_numbering_the_table_has(town):
    labels = ["farms", "homes", "shops", "works"]
    town.load(town.row("RRRR", zone_id=list("1234")), labels=town.table(zone_id=list("1234"), label=labels))
    town.load(town.row("RRRR", zone_id=list("2341")))
    assert town.along() == labels
    for ids, last in (("1234", "farms"), ("2341", "homes")):
        town.dataset.ingest(labels=town.table(zone_id=list(ids), label=[*labels[:3], last]))
        assert town.along() == [*labels[:3], last]


def test_a_label_returns_with_its_zone_and_does_not_pass_to_the_zone_that_took_its_id(town):
    zones = town.row("RRR", zone_id=list("123"))
    town.load(zones, labels=town.table(zone_id=["2"], label=["shops"]))
    town.load(zones.drop(1).assign(zone_id=list("12")))
    assert (town.along(), town.sql(OUTDATED)) == (
        [None, None],
        [("supplied label", "vanished", "2", "R", None, "shops")],
    )
    town.load(zones.assign(zone_id=list("789")))
    assert town.along() == [None, "shops", None]


@pytest.mark.parametrize("source_label", [None, "farms"])
def test_the_reviews_of_an_exported_sheet_are_stored_once(town, source_label):
    town.load(town.row("ARI", zone_id=list("123"), label=[source_label, None, None]))
    town.dataset.export(sheet := town.folder / "zones.csv")
    pd.read_csv(sheet, dtype=str).assign(reviewed_label=[None, "homes", "works"]).to_csv(sheet, index=False)
    assert "stored: 2" in town.dataset.ingest(labels=sheet).reviews[0]
    assert town.along("class_source")[1:] == ["review"] * 2
    town.review(2, "shops")
    town.dataset.ingest(labels=sheet)
    assert town.along() == [source_label, "homes", "shops"]
