import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zoneclf.knowledge import corpus, countries, glance, weights
from zoneclf.knowledge.purpose import purpose
from zoneclf.knowledge.reading import kinds
from zoneclf.knowledge.schemes import load_scheme
from zoneclf.knowledge.schemes.hilucs import number_of

EXAMPLES = list(corpus.examples())
LANGUAGES = (
    "bg cs da de el en es et fi fr ga hr hu it lt lv mt nl pl pt ro sk sl sv no tr ru uk zh ja ko id vi th he ar"
)


def test_the_shipped_weights_were_fitted_on_these_examples():
    assert weights.stale_files() == [], "Run: python -m zoneclf.knowledge.weights"


def test_the_shipped_weights_fit_todays_features():
    sample = [each for each in EXAMPLES[::20] if each.kind.use]
    read = glance([each.text for each in sample]).probabilities.argmax(axis=1)
    assert sum(kinds()[kind].use == each.kind.use for kind, each in zip(read, sample, strict=True)) > 0.95 * len(sample)


def test_examples_name_only_hilucs_uses_and_known_countries():
    assert {use for each in EXAMPLES for use in each.kind.uses} <= set(map(number_of, load_scheme("hilucs").classes))
    codes = {corpus.country_of(each.source) for each in EXAMPLES}
    assert [code for code in codes if countries.name(code) == code] == []
    assert set(LANGUAGES.split()) <= {each.language for each in EXAMPLES}
    assert len({each.text for each in EXAMPLES}) > 15_000


@pytest.fixture
def own_examples(tmp_path, monkeypatch):
    """Put a small folder of examples in place of the shipped one, and give a function that adds a file to it."""
    (tmp_path / "examples").mkdir()
    shutil.copy(corpus.FOLDER.parent / "prohibitions.toml", tmp_path)
    monkeypatch.setattr(corpus, "FOLDER", tmp_path / "examples")
    monkeypatch.setattr(weights, "_cache", lambda: tmp_path)

    def forget():
        for cached in (corpus.digest, weights.shared, weights._fitting):
            cached.cache_clear()

    yield lambda name, text: ((tmp_path / "examples" / name).write_text(text, encoding="utf-8"), forget())
    forget()


def test_an_added_example_is_learned_at_once(own_examples):
    own_examples("en-GB.txt", "[5]\nHousing\n[2]\nIndustry\n")
    assert glance(["Blorpland"]).share(lambda kind: kind.use == "1_2") == 0
    own_examples("en-IE.txt", "[1_2]\nBlorpland\n")
    assert glance(["Blorpland"]).share(lambda kind: kind.use == "1_2") > 0.6
    assert "shared" in weights.stale_files()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Industrial uses are prohibited. Housing only.", "Housing only."),
        ("Industry, trade and mining are not allowed; homes", "homes"),
        ("Housing, no industry", "Housing"),
        ("Tereny rolne (z zakazem zabudowy)", "Tereny rolne"),
        ("Tereny rolne z zakazem zabudowy. Dopuszcza się drogi.", "Tereny rolne. Dopuszcza się drogi."),
        ("Industry excluding foundries. Shops too.", "Industry. Shops too."),
        ("Zone naturelle où les constructions sont interdites.", "Zone naturelle."),
        ("No industrial uses are allowed, only homes.", "only homes."),
        ("While industry is prohibited, the district is for shops", "the district is for shops"),
        ("No industry, offices or shops", "No industry, offices or shops"),
        ("禁止工业项目，本区为居住用地", "本区为居住用地"),
        ("工場は禁止。住宅のみ。", "住宅のみ。"),
        ("No. 5 Residence District", "No. 5 Residence District"),
        ("Industry is prohibited", "Industry is prohibited"),
        ("ZONA RURAL", "zona rural"),
    ],
)
def test_prohibitions_are_left_unread(text, expected):
    assert purpose(text) == expected


@given(st.lists(st.text(max_size=60), max_size=4))
def test_any_text_gets_probabilities_that_do_not_depend_on_the_others(texts):
    together = glance(["Wohnzone", *texts]).probabilities
    assert together.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert together[-1] == pytest.approx(glance(["Wohnzone", *texts][-1:]).probabilities[0], abs=1e-5)
