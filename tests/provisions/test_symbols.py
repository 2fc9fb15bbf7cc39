import pytest
from hypothesis import given
from hypothesis import strategies as st

from zoneclf.knowledge.symbols import Fit, Symbols, key, parts


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        ("12 MN/U", [["12", "MN"], ["U"]]),
        ("M1-8A/R12", [["M", "1", "8", "A"], ["R", "12"]]),
        ("1AUh", [["1", "AUh"]]),
        ("o_BE1", [["o", "BE", "1"]]),
        ("Ж-1", [["Ж", "1"]]),
        ("² MN", [["MN"]]),
        ("/", []),
    ],
)
def test_parts(symbol, expected):
    assert parts(symbol) == expected


def test_spellings_share_a_key():
    assert key("01-MN") == key("1 mn") != key("11MN")


@given(
    st.integers(1, 30),
    st.integers(1, 30),
    st.sampled_from(["{}MN", "WA {}", "o_BE{}"]),
    st.sampled_from(["÷", " bis "]),
)
def test_a_range_means_the_symbols_between_its_ends(first, more, form, link):
    symbols = Symbols(map(form.format, range(1, 70)))
    [listing] = symbols.listings(f"Gebiete {form.format(first)}{link}{form.format(first + more)} dienen")
    assert symbols.meanings(listing) == {form.format(n): Fit.EXACT for n in range(first, first + more + 1)}
