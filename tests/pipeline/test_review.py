import math

import geopandas
import psycopg
import pytest

from zoneclf import Dataset, InputError

STATE = """
    SELECT final_class, class_source, needs_review FROM zoneclf.zone_predictions WHERE dataset = 'new' AND zone_id = %s
"""


@pytest.fixture
def plan(town_files):
    return geopandas.read_file(town_files[0]).assign(label=None)


@pytest.fixture
def load(towns, tmp_path):
    """Give a function that makes a table of zones the only plan of the dataset `new`, and predicts it."""
    towns.train(model="linear")

    def load(zones):
        zones.to_file(tmp_path / "new.gpkg")
        new = Dataset("new")
        new.run(tmp_path / "new.gpkg", using="towns")
        return new

    return load


def fid_of(sql, zone_id):
    return sql("SELECT fid FROM zoneclf.zones WHERE dataset = 'new' AND zone_id = %s", zone_id)[0][0]


def commonest_group(plan):
    return plan[plan.text == plan.text.mode()[0]].zone_id.tolist()


def test_the_queue_has_a_row_for_each_text_ranked_by_lesson_and_size(plan, load, sql):
    rows = load(plan).queue(limit=1000)
    assert {row["text"]: row["zones"] for row in rows if row["text"]} == plan.text.value_counts().to_dict()
    assert sum(row["zones"] for row in rows) == len(plan)
    lessons = dict(sql("SELECT fid, uncertainty FROM zoneclf_store.prediction"))
    worth = [lessons[row["fid"]] * math.log1p(row["zones"]) for row in rows]
    assert worth == pytest.approx(sorted(worth, reverse=True))


def test_a_review_wins_records_who_survives_an_ingest_and_is_trained_on(plan, load, sql, cli):
    new = load(plan)
    cli("review", "--dataset", "new", fid_of(sql, "1-1"), " Mining and  QUARRYING", "--reviewer", "planning office")
    load(plan.sample(frac=1, random_state=0))
    assert sql(STATE, "1-1") == [("mining and quarrying", "review", False)]
    assert sql("SELECT reviewed_by, state, reviewed_at <= now() FROM zoneclf.reviews") == [
        ("planning office", "current", True)
    ]
    trained = new.train()
    assert len(sql("SELECT DISTINCT encoder FROM zoneclf.models")) == 1
    assert (trained.labelled_zones, trained.scheme) == (1, "landuse8")
    new.review(fid_of(sql, "1-1"), None)
    assert sql(STATE, "1-1")[0][1] == "prediction"


def test_a_group_review_leaves_a_zones_own_alone(plan, load, sql):
    new = load(plan)
    own, named, *others = commonest_group(plan)
    new.review(fid_of(sql, own), "services")
    assert sql("SELECT zoneclf.review(%s, 'production', true)", fid_of(sql, named)) == [(1 + len(others),)]
    reviewed = dict(sql("SELECT zone_id, final_class FROM zoneclf.zone_predictions WHERE class_source = 'review'"))
    assert reviewed == {own: "services"} | dict.fromkeys([named, *others], "production")
    assert plan.text.mode()[0] not in [row["text"] for row in new.queue(limit=1000)]


@pytest.mark.parametrize("field", ["text", "symbol"])
def test_a_reworded_zone_returns_to_the_queue(plan, load, sql, field):
    new = load(plan)
    fid = fid_of(sql, "1-1")
    new.review(fid, "forestry")
    load(plan.assign(**{field: plan[field].mask(plan.zone_id == "1-1", "XY")}))
    assert (new.queue()[0]["fid"], new.queue()[0]["reason"]) == (fid, "changed since its review")
    assert sql(STATE, "1-1") == [("forestry", "review", True)]
    new.review(fid, "housing", whole_group=True)
    assert sql(STATE, "1-1") == [("housing", "review", False)]


def test_the_review_of_a_vanished_zone_is_listed_and_returns_with_it(plan, load, sql):
    load(plan).review(fid_of(sql, "1-1"), "forestry")
    load(plan[plan.zone_id != "1-1"])
    assert sql("SELECT zone_id, label, state FROM zoneclf.reviews") == [("1-1", "forestry", "vanished")]
    load(plan)
    assert sql(STATE, "1-1") == [("forestry", "review", False)]


def test_a_typing_error_is_no_new_class(plan, load, sql):
    new = load(plan)
    with pytest.raises(InputError, match=r"'housng' is not a class.*housing"):
        new.review(fid_of(sql, "1-1"), "housng")
    with pytest.raises(InputError, match="no zone with fid 1"):
        new.review(1, "housing")  # another dataset's
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="no zone"):
        sql("SELECT zoneclf.review(-1, 'housing')")
