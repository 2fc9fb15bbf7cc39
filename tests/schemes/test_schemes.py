import json

import pytest

from zoneclf.errors import InputError
from zoneclf.knowledge.schemes import Scheme, load_scheme, scheme_for_labels
from zoneclf.knowledge.schemes.hilucs import number_of
from zoneclf.knowledge.schemes.knowledge import Knowledge
from zoneclf.knowledge.schemes.language import shipped_languages

LANDUSE8 = Knowledge(load_scheme("landuse8"))
ROADS = "communication and infrastructure"
OWN = """
[classes.built]
descriptions = "homes, shops and factories"
labels = ["U", "AU"]
[classes.open]
descriptions = ["farmland", "forest"]
words = ["skog*"]
symbols = ["LNF"]
hilucs = "1_PrimaryProduction"
"""


def own_scheme(tmp_path, text=OWN, encoding="utf-8"):
    (tmp_path / "my.toml").write_text(text, encoding=encoding)
    return load_scheme(tmp_path / "my.toml")


def best(knowledge, uses):
    shares = knowledge.shares(uses)
    return knowledge.scheme.classes[max(shares, key=shares.get)] if shares else None


def read(knowledge, text):
    return best(knowledge, knowledge.read_text(text)[1])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Light Industrial District", "production"),
        ("Industrial park", "production"),
        ("Non-residential uses such as shops", "services"),
        ("Tereny usług z dopuszczeniem zabudowy mieszkaniowej, mieszkań i domów jednorodzinnych", "services"),
        ("Przy ulicy Leśnej. Przeznaczenie podstawowe: zabudowa mieszkaniowa jednorodzinna", "housing"),
        ("Tereny obsługi produkcji w gospodarstwach rolnych", "agriculture"),
        ("TERENY LASOW", "forestry"),
        ("Intensivlandwirtschaftszone", "agriculture"),
        ("Oeffentliche Gruenflaeche", "natural areas"),
        ("Straßenverkehrsfläche", ROADS),
        ("Secteur de carrières", "mining and quarrying"),
        ("Bedrijf - Nutsvoorziening", ROADS),
        ("Whisk three eggs", None),
        ("", None),
    ],
)
def test_words_name_the_primary_use(text, expected):
    assert read(LANDUSE8, text) == expected


@pytest.mark.parametrize(
    ("text", "symbol", "expected"),
    [
        ("tereny oraz obszary", "R", "agriculture"),
        ("the district", "R-1", "housing"),
        ("tereny oraz obszary", "A.12MN/U", "housing"),
        ("tereny oraz obszary", "3 U/MN", "services"),
        ("tereny oraz obszary", "2KDWp", ROADS),
        ("das Gebiet", "GE", "production"),
    ],
)
def test_a_symbol_is_read_in_the_language_of_its_text(text, symbol, expected):
    assert best(LANDUSE8, LANDUSE8.read_symbol(symbol, LANDUSE8.read_text(text)[0])) == expected


def test_symbols_alone_show_their_country():
    assert list(shipped_languages())[LANDUSE8.likeliest_language([None], ["1MN", "KDD", "ZL", "R"])] == "pl"
    assert LANDUSE8.likeliest_language([None], ["101", "102"]) is None


def test_language_files_name_only_hilucs_uses():
    uses = {number_of(name) for name in load_scheme("hilucs").classes}
    assert len(uses) == 98
    for language in shipped_languages().values():
        for table in (language["descriptions"], language["words"], language["hints"], *language["symbols"].values()):
            assert table.keys() <= uses


def test_a_users_classes_take_their_own_words_and_the_shipped_ones(tmp_path):
    knowledge = Knowledge(own_scheme(tmp_path, encoding="utf-8-sig"))
    assert [read(knowledge, text) for text in ("Skogsmark", "Wohnzone", "tereny rolne")] == ["open", "built", "open"]
    assert best(knowledge, knowledge.read_symbol("12 lnf", None)) == "open"


def test_labels_map_between_schemes(tmp_path):
    landuse8, hilucs, own = load_scheme("landuse8"), load_scheme("hilucs"), own_scheme(tmp_path)
    assert landuse8.translate("http://inspire.ec.europa.eu/codelist/HILUCSValue/4_1_1_RoadTransport") == ROADS
    assert landuse8.translate("3_4_4_OpenAirRecreationalAreas") == "natural areas"
    assert hilucs.translate(" Housing") == "5_ResidentialUse"
    assert [own.translate(label) for label in ("au", "forestry", "other")] == ["built", "open", None]
    assert Scheme.from_definition(json.loads(json.dumps(own.definition))) == own


def test_labels_choose_their_scheme():
    assert scheme_for_labels(["Housing", "services"]).name == "landuse8"
    assert scheme_for_labels(["1_1_Agriculture"]).name == "hilucs"
    assert scheme_for_labels(["U", "A"]).classes == ("A", "U")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("classes = [", "cannot be read"),
        ("[classes.a]", "two or more"),
        ("[classes.a]\n[classes.b]\ndescription = 'x'", "unknown key 'description'"),
        ("[classes.a]\n[classes.b]\nlabels = 'A'", "means both"),
        ("[classes.a]\n[classes.b]\nhilucs = '9_Moon'", "no HILUCS code"),
        ("[classes.a]\n[classes.b]\ncolour = 'red'", "#RRGGBB"),
    ],
)
def test_a_faulty_scheme_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        own_scheme(tmp_path, text)


def test_a_label_keeps_its_class_in_whichever_spelling_the_dataset_stores(sql, tmp_path):
    names = ["Gru\u0308n", "lots over 500 m²"]  # the first as macOS writes it
    own = own_scheme(tmp_path, "".join(f'[classes."{name}"]\n' for name in names))
    sql("INSERT INTO zoneclf_store.dataset (name) VALUES ('a')")
    labels = ["NaturalAreas", "natural areas", *names]
    stored = dict(sql("SELECT * FROM zoneclf_store.register_labels('a', %s)", labels))
    assert [own.translate(stored[name]) for name in names] == names
    assert stored["natural areas"] == "NaturalAreas"
    assert scheme_for_labels(["NaturalAreas", "housing"]).translate("NaturalAreas") == "natural areas"
    assert load_scheme("hilucs").translate("NaturalAreas") == load_scheme("hilucs").translate("natural areas")
