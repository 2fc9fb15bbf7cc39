import geopandas
import psycopg
import pytest

from zoneclf import Dataset
from zoneclf.db.roles import create_roles


@pytest.fixture
def add_plan(database, tmp_path):
    """Give a function that adds a plan to the dataset `d`, from (label, shape) pairs in metres."""

    def add(name, zones, region=None, **options):
        labels, shapes = zip(*zones, strict=True)
        columns = {"label": labels, "text": labels, "region": region or name}
        plan = geopandas.GeoDataFrame(columns, geometry=list(shapes), crs=2180)
        plan.set_geometry(plan.translate(500_000, 400_000)).to_file(tmp_path / f"{name}.gpkg")
        Dataset("d").ingest(tmp_path / f"{name}.gpkg", plan=name, new_plan=True, **options)

    return add


@pytest.fixture
def analyst(database):
    """Give a function that runs a query as a role that can only read, and that has no schema on its search path."""
    create_roles(database, "analysis")
    with psycopg.connect(database.url, autocommit=True) as connection:
        connection.execute("SET ROLE analysis_reader; SET search_path = ''; SET default_transaction_read_only = on")
        yield lambda query, *parameters: connection.execute(query, parameters or None).fetchall()
