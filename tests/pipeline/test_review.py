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
    return max(plan.groupby(["symbol", "text"]).zone_id.agg(list), key=len)


def test_the_queue_has_a_row_for_each_entry_with_the_most_hectares_in_doubt_first(plan, load):
    new = load(plan)
    rows, zones = new.queue(limit=1000), new.predictions().dropna(subset="text")
    zones["doubt"] = zones.area_m2 * (1 - zones.confidence.fillna(0)).clip(lower=0.2 * zones.needs_review.astype(float))
    entries = zones.groupby(["symbol", "text"]).agg(
        needs_review=("needs_review", "any"), doubt=("doubt", "sum"), zones=("doubt", "size")
    )
    ranked = entries.sort_values(["needs_review", "doubt"], ascending=False).zones
    assert [((row["symbol"], row["text"]), row["zones"]) for row in rows if row["text"]] == list(ranked.items())
    assert sum(row["zones"] for row in rows) == len(plan)
    new.review(rows[0]["fid"], "Can't tell", whole_group=True)
    assert [row["fid"] for row in new.queue(limit=1000)] == [row["fid"] for row in rows[1:]]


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
    assert not {fid_of(sql, each) for each in reviewed} & {row["fid"] for row in new.queue(limit=1000)}


def test_a_rezoned_zone_takes_its_new_prediction_and_leads_the_queue(plan, load, sql):
    new = load(plan)
    fid = fid_of(sql, "1-1")
    new.review(fid, "mining and quarrying")
    load(plan.assign(text=plan.text.mask(plan.zone_id == "1-1", plan.text.mode()[0] + " Again.")))
    first = new.queue()[0]
    assert (first["fid"], first["reason"]) == (fid, "changed since its review")
    assert sql(STATE, "1-1") == [(first["predicted"], "prediction", True)]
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
