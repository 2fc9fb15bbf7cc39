import geopandas
import pytest
import shapely

from zoneclf import Dataset

# Six plots of 100 m by 100 m in a row. Spreadsheets take these symbols for numbers, dates and formulas.
PLOTS = [
    ("a", "1.10", "Houses", "housing"),
    ("b", "1.10", "Houses", "housing"),
    ("c", "007", "Żłobek i szkoła", "services"),
    ("d", "1-2", "Woods", "forestry"),
    ("e", "=A1", "- fields, meadows", "agriculture"),
    ("f", "X", "Something else", None),
]


def plot(number, width=100):
    return shapely.box(500_000 + 100 * number, 400_000, 500_000 + 100 * number + width, 400_100)


@pytest.fixture
def plots():
    columns = ["zone_id", "symbol", "text", "label"]
    return geopandas.GeoDataFrame(PLOTS, columns=columns, geometry=list(map(plot, range(6))), crs=2180)


@pytest.fixture
def update(database, tmp_path_factory):
    """Give a function that ingests a frame as the next version of the plan, and gives the dataset."""
    file = tmp_path_factory.mktemp("source") / "plan.gpkg"

    def ingest(frame, name="town", **options):
        file.unlink(missing_ok=True)
        frame.to_file(file)
        (dataset := Dataset(name)).ingest(file, **options)
        return dataset

    return ingest


@pytest.fixture
def town(update, plots):
    return update(plots)
