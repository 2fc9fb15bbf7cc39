import json

import pytest

from zoneclf.errors import InputError
from zoneclf.knowledge.schemes import MOST_CLASSES, Scheme, load_scheme, nearest_class, scheme_for_labels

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
    ("counts", "classes"),
    [
        ({"housing": 3, "housng": 3, "agriculture": 1}, "landuse8"),
        ({"housing": 1, "#N/A": 9, "services": 1}, "landuse8"),
        ({"housing": 30, "services": 9, "ask Planning": 1}, "landuse8"),
        ({"1_1_Agriculture": 5, "1_2_Forestry": 5, "housing": 1}, "hilucs"),
        ({"Wohnen": 9, "Wohnnen": 1, "Gewerbe": 5, "#REF!": 2}, ("Gewerbe", "Wohnen")),
        ({"housing": 9, "services": 9, "green": 9}, ("green", "housing", "services")),
        ({"Residential": 50, "Nonresidential": 1}, ("Nonresidential", "Residential")),
        ({"Density A": 50, "Density B": 1, "R-10": 9, "R-100": 1}, ("Density A", "Density B", "R-10", "R-100")),
    ],
)
def test_a_slip_among_the_first_labels_does_not_choose_the_scheme(counts, classes):
    scheme = scheme_for_labels(counts)
    assert classes in (scheme.name, scheme.classes)


def test_a_stray_label_has_a_nearest_class():
    assert [nearest_class(label, load_scheme("landuse8")) for label in ("Housng", "#N/A")] == ["housing", None]


def test_more_classes_than_the_limit_are_refused():
    with pytest.raises(InputError, match="at most 250"):
        scheme_for_labels(f"caption {number}" for number in range(MOST_CLASSES + 1))


def test_hilucs_takes_both_spellings_of_defence_and_gives_the_registrys():
    name = "3_3_1_PublicAdministrationDefenceAndSocialSecurityServices"
    assert load_scheme("hilucs").translate(name.replace("Defence", "Defense")) == name


def test_a_use_does_not_choose_among_densities():
    labels = ["housing", "5_1_PermanentResidentialUse", "5_2_ResidentialUseWithOtherCompatibleUses", "production"]
    assert list(map(load_scheme("zoning").translate, labels)) == [None, None, "mixed use", "industrial"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("classes = [", "cannot be read"),
        ("[classes.a]", "two or more"),
        ("[classes.a]\n[classes.b]\ndescription = 'x'", "unknown key 'description'"),
        ("[classes.a]\n[classes.b]\nlabels = 'A'", "means both"),
        ("[classes.a]\n[classes.b]\nhilucs = '9_Moon'", "no HILUCS code"),
        ("[classes.a]\n[classes.b]\ncolour = 'red'", "#RRGGBB"),
        ("[classes.a]\n[classes.b]\ntags = 'tall'", "no tag 'tall'"),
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
