"""Made-up documents, laid out as real ones are. A word such as `alpha` marks whose passage a sentence belongs to."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zoneclf.provisions.passages import find_passages
from zoneclf.provisions.records import District, Line

TAGS = re.compile(r"\b(?:alpha|beta|gamma|delta|omega)\b")


def passages(text, *districts):
    """A district is `SYMBOL` or `SYMBOL=Name`. A star sets a line in bold, and a form feed starts a page."""
    pages = [[line.strip() for line in page.split("\n")] for page in text.split("\f")]
    lines = [
        Line(line.removeprefix("*"), number, line.startswith("*"))
        for number, page in enumerate(pages, 1)
        for line in page
        if line
    ]
    given = {name: District(*(part or None for part in name.split("="))) for name in districts}
    found = find_passages("plan", lines, given.values())
    return {name: found.get(district) for name, district in given.items()}


def check(text, expected, doubts=False):
    """Each district's passage holds its own tags and no others. `omega` is nobody's.

    With `doubts`, a district that should have no passage may have one that is flagged for review.
    """
    found = passages(text, *expected)
    tags = {name: passage and " ".join(dict.fromkeys(TAGS.findall(passage.text))) for name, passage in found.items()}
    doubtful = [name for name, passage in found.items() if passage and passage.confidence < 0.8 and not expected[name]]
    assert tags | dict.fromkeys(doubtful if doubts else []) == expected


def sections(*headings):
    return "\n".join(
        f"§ {number}. 1. Dla terenów oznaczonych symbolami {heading} ustala się:\n"
        f"1) przeznaczenie podstawowe: zabudowa {tag};\n2) wysokość budynków do 9 m."
        for number, (heading, tag) in enumerate(zip(headings, ["alpha", "beta", "gamma"], strict=False), 5)
    )


@pytest.mark.parametrize(
    ("written", "members", "strangers"),
    [
        ("1MN, 2MN i 4MN", "1MN;2MN;4MN", "3MN;11MN;MN/U"),
        ("1MN÷4MN", "1MN;3MN;4MN", "5MN;3U"),
        ("1 MN ÷ 4 MN oraz 7 MN", "2MN;7MN", "5MN"),
        ("od 1 U do 3 U", "1 U;2 U;3U", "4 U"),
        ("od 1MN do 3MN i od 7MN do 9MN", "2MN;8MN", "5MN"),
        ("1MN-3MN", "1MN;2MN;3MN", "4MN"),
        ("1MN – 3MN", "2MN", "4MN"),
        ("1-3MN", "1MN;2MN;3MN", "4MN"),
        ("1, 2, 5÷7 MN", "1MN;2MN;6MN", "3MN"),
        ("MN1 - MN3", "MN2", "MN4"),
        ("MN.1-3, 6", "MN.2;MN.6", "MN.4"),
        ("01KD ÷ 03KD", "02KD", "04KD"),
        ("OS.1U ÷ OS.3U", "OS.2U;OS. 3 U", "OS.4U;XY.2U"),
        ("A.1MN÷3MN", "A.1MN;A.2MN", "B.2MN"),
        ("A.1MN, 2MN", "A.1MN;A.2MN", "B.1MN"),
        ("1MN/U ÷ 3MN/U", "2MN/U;3 MN / U", "2MN;2U;1MN"),
        ("1U,KS ÷ 3U,KS", "2U,KS;1U, KS", "1U;2KS;KS"),
        ("1KDL1/2 ÷ 3KDL1/2", "2KDL1/2", "2KDL;2KDL2/2"),
        ("1MN, 2U i 3ZP", "1MN;2U;3ZP", "2MN"),
        ("11MN", "11MN;11 mn;11-MN", "1MN;111MN;11M"),
        ("1MN-U", "1MN-U", "1MN;U"),
        ("1MN, U", "1MN,U", "1MN;U"),
        ("MN", "1MN;A.2MN;MN3", "1MN/U;1MNU"),
        ("MN/U", "1MN/U", "1MN;1U;MN;U"),
        ("Z4.MN", "MN;Z4.MN", "Z5.MN"),
        ("1KDw", "1KDw", "1KD"),
        ("OS.1÷5 MN", "OS.1MN;OS.3MN", "OS.6MN;XY.3MN"),
        ("1.MN, 2.MN", "1.MN;2MN", "3.MN"),
        ("1KD", "1KD", "1KDw"),
        ("1U/P", "1U-P;1U,P", "1UP"),
    ],
)
def test_lists_and_ranges(written, members, strangers):
    text = sections(written, "9ZL")
    members, strangers = dict.fromkeys(members.split(";"), "alpha"), dict.fromkeys(strangers.split(";"))
    for symbol, tag in (members | strangers).items():  # neither may depend on what else is on the map
        check(text, {symbol: tag})


@given(
    st.lists(
        st.tuples(st.integers(1, 12), st.sampled_from(["MN", "MN/U", "U", "MNU2", "MN,U"])), unique=True, min_size=4
    )
)
def test_a_symbol_gets_its_own_passage_or_none(parts):
    symbols = [f"{number}{kind}" for number, kind in parts]
    expected = dict.fromkeys(symbols) | dict(zip(symbols, ["alpha", "beta", "gamma"], strict=False))
    check(sections(*symbols[:3]), expected)


def test_a_symbol_that_two_prefixes_share_gets_none():
    check(sections("A.1MN", "B.1MN", "B.2MN"), {"1MN": None, "2MN": "gamma"})


def test_a_prefix_holds_for_the_rest_of_its_list():
    check(sections("P1.1MN, 2MN", "P2.1MN, 2MN"), {"P1.2MN": "alpha", "P2.2MN": "beta"})


@pytest.mark.parametrize("symbol", ["{}.MN", "{}. MN", "A. {}MN", "1.{} MN", "{}MN"])
@pytest.mark.parametrize("dash", [" – ", "-"])
def test_a_symbol_is_not_taken_for_the_number_of_a_paragraph(symbol, dash):
    first, second, third = map(symbol.format, (1, 2, 3))
    text = f"{first}{dash}teren zabudowy alpha, z dojazdem od ulicy.\n{second}{dash}teren zabudowy beta."
    check(text, {first: "alpha", second: "beta", third: None})


def test_legends_and_cross_references_do_not_win():
    text = """
    § 3. Na rysunku planu wyznacza się tereny oznaczone symbolami:
    1) MN – tereny zabudowy mieszkaniowej omega;
    2) 1U – teren usług omega;
    3) 1ZL – teren lasu delta.
    § 4. Dla terenów 1MN i 1U obowiązują poziomy hałasu jak dla terenów przeznaczonych pod zabudowę omega.
    § 5. Teren 1MN
    1. Przeznaczenie: zabudowa jednorodzinna alpha.
    2. Obsługa terenu z drogi oznaczonej symbolem 1KDD, przeznaczonej pod dojazd.
    3. Wzdłuż granicy z terenem 1U ustala się pas zieleni.
    § 6. Teren 1U
    1. Przeznaczenie: usługi beta.
    Rozdział 3
    Przepisy końcowe
    § 7. Dla terenów 1MN, 2MN i 1KDD ustala się stawkę opłaty omega w wysokości 30%.
    """
    check(text, {"1MN": "alpha", "1U": "beta", "2MN": None, "1KDD": None, "1ZL": "delta"})


def test_cards_and_tables():
    text = """
    § 8. Ustalenia szczegółowe:
    *Symbol terenu
    *Przeznaczenie
    1MN
    2MN
    Zabudowa mieszkaniowa jednorodzinna alpha, wolnostojąca.
    3MN/U
    Zabudowa z usługami omega.
    ZP
    Zieleń urządzona beta.
    KS
    Parkingi omega.
    § 9. KARTA TERENU 4U
    Przeznaczenie terenu
    Usługi handlu gamma.
    § 10. Uchwała omega wchodzi w życie po 14 dniach.
    """
    check(text, {"1MN": "alpha", "2MN": "alpha", "3MN": None, "ZP": "beta", "4U": "gamma"})


def test_a_long_list_leaves_room_for_the_provisions():
    symbols = [f"{number} MN" for number in range(1, 200)]
    for text in (sections(", ".join(symbols)), "\n".join([*symbols, "Przeznaczenie: zabudowa alpha."])):
        assert "alpha" in " ".join(passages(text, "7 MN")["7 MN"].text.split()[:60])


RULES = "Dwellings and home occupations are allowed on lots of at least two acres."
BYLAW = f"""
Town of Exampleton Zoning Bylaw Page 1
*Contents
2.1 Village District ........ 2
2.2 Village Commercial District ........ 3
2.3 Rural Residential District ........ 3
\fTown of Exampleton Zoning Bylaw Page 2
*Section 2.0 Districts
The town is divided into these districts:
Village District (V)
Village Commercial District (VC)
Rural Residential District (RR-5)
Lake District (L)
The zoning map omega is part of this bylaw, and its purpose is to show where each of them lies.
*Section 2.1 Village District (V)
A. Purpose. The district keeps the compact alpha centre of the town, with the uses that are listed in
\fTown of Exampleton Zoning Bylaw Page 3
Section 4.2 of this bylaw. {RULES}
B. Lots next to the Rural Residential District need a screen of trees.
*Section 2.2 Village Commercial District
A. Purpose. Shops beta and offices. {RULES}
*Section 2.3 Rural Residential 5 District (RR-5)
A. Purpose. Farms gamma and scattered homes. {RULES}
\fTown of Exampleton Zoning Bylaw Page 4
*Section 2.4 Undeveloped Shoreland District
A. Purpose. Wild omega shores. {RULES}
*Section 5.1 Signs in the Village District
Signs omega are permitted if they are not lit from within and no larger than six square feet.
"""


def test_an_english_bylaw():
    expected = {"V=Village": "alpha", "VCOM=Village Commerical": "beta", "RR5=Rural Residential": "gamma"}
    absent = ["L=Lake", "RR-10=Rural Residential 10", "DS=Developed Shoreland", "R=Residential", "C=Commercial"]
    check(BYLAW, expected | dict.fromkeys(absent))
    check(BYLAW, {"=Village": "alpha", "RR-5": "gamma", "Village Commercial": "beta"})


def test_a_passage_has_its_place_and_no_running_header():
    village = passages(BYLAW, "V=Village")["V=Village"]
    assert (village.page, village.section, village.matched_by) == (2, "Section 2.1", "symbol and name")
    assert "listed in Section 4.2 of this bylaw" in village.text
    assert village.text.endswith("screen of trees.")


@pytest.mark.parametrize(
    "layout",
    [
        "{name} District ({symbol})\nThe purpose is {tag}. {rules}",
        "{upper} DISTRICT\nPurpose\nLand for {tag}. {rules}",
        "*{upper}\nLand for {tag}. {rules}",
        "{n}. {name} District. This land is for {tag}. {rules}",
        "({n}) {name}: The purpose of this district is {tag}. {rules}",
        "{n}) {symbol} - {name}. Intended for {tag}. {rules}",
        "The purpose of the {name} District is {tag}. {rules}",
        "The {name} District ({symbol}) is intended for {tag}. {rules}",
        "{name} District ({symbol}) The purpose of this district is {tag}. {rules}",
        "Sec. 30{n}\n{name}\nDistrict\nFront setback {tag}: 25 feet\n{rules}",
        "§ 4.{n} {symbol} {name} Zone\n(a) Purpose: {tag}.\n(b) {rules}",
        "*Table 2.{n}: {name} District “{symbol}”\nDescription: {tag}. {rules}",
        "*ARTICLE {n} - {upper} DISTRICT REGULATIONS\n*Section {n}01 Purpose\nFor {tag}.\n*Section {n}02 Uses\n{rules}",
        "2.{n} District {symbol}: {name}\n2.{n}.1 Purpose\nFor {tag}.\n2.{n}.2 Uses\n{rules}",
        "*DIVISION {n}. - {upper} DISTRICT\n*Sec. 30-{n}1. - Intent.\nFor {tag}. {rules}",
        "*10-5B-{n}: {upper} ZONE:\nThe purpose is {tag}. {rules}",
        "*{name} - {symbol}\nObjective: {tag}. {rules}",
    ],
)
def test_english_layouts(layout):
    districts = [("Village", "V", "alpha"), ("Village Center", "VC", "beta"), ("Forest", "F", "gamma")]
    text = "\n".join(
        layout.format(n=n, name=name, upper=name.upper(), symbol=symbol, tag=tag, rules=RULES)
        for n, (name, symbol, tag) in enumerate(districts, 1)
    )
    check(text, {"V=Village": "alpha", "VC=Village Center": "beta", "F=Forest": "gamma", "I=Industrial": None})
    if "District" in layout or "DISTRICT" in layout:
        check(text, {"V=Village": "alpha"})


def test_a_german_bebauungsplan():
    text = """
    *Teil B Textliche Festsetzungen
    *1. Art der baulichen Nutzung (§ 9 Abs. 1 Nr. 1 BauGB)
    *1.1 Allgemeine Wohngebiete WA 1 bis WA 3 (§ 4 BauNVO)
    Zulässig sind Wohngebäude alpha sowie die der Versorgung des Gebiets dienenden Läden.
    Im WA 2 sind Tankstellen nicht zulässig.
    *1.2 Mischgebiet (MI) gemäß § 6 BauNVO
    Das Mischgebiet dient dem Wohnen und dem Gewerbe beta, das das Wohnen nicht wesentlich stört.
    1.3 In den Gewerbegebieten GE 1 und 2 sind Betriebe gamma aller Art und Lagerhäuser zulässig.
    1.4 Das Sondergebiet mit der Bezeichnung SO dient der Unterbringung einer Klinik delta.
    *2. Maß der baulichen Nutzung
    2.1 Im WA 1 darf die Grundfläche omega durch Terrassen um 20 % überschritten werden.
    2.2 Entlang der Grenze zum GI sind Wände omega bis 3 m Höhe zulässig.
    """
    expected = {"WA1": "alpha", "WA 2": "alpha", "MI": "beta", "MI 2": "beta", "GE2": "gamma", "SO": "delta"}
    check(text, expected | {"WA 4": None, "GI": None, "GEe": None}, doubts=True)
    check(text, {"=Allgemeines Wohngebiet": "alpha", "=Mischgebiet": "beta", "=Reines Wohngebiet": None})


def test_a_swiss_zonenreglement():
    text = """
    *Art. 4 Zoneneinteilung
    Wohnzone 2 W2
    Kernzone K
    Landwirtschaftszone L
    *Art. 5 Wohnzonen W2 und W3
    1 Die Wohnzonen sind für Wohnbauten alpha und nicht störende Betriebe bestimmt.
    *Art. 6 Kernzone
    1 Die Kernzone bezweckt die Erhaltung beta des alten Ortskerns und seiner Gärten.
    *§ 7 Zone für öffentliche Bauten und Anlagen (OeBA)
    Zulässig sind Bauten gamma, die öffentlichen Aufgaben dienen.
    *Art. 8 Dachformen
    In der Kernzone sind nur Satteldächer omega mit Ziegeln in roter oder brauner Farbe zulässig.
    """
    expected = {"W2=Wohnzone 2": "alpha", "W3": "alpha", "K=Kernzone": "beta", "L=Landwirtschaftszone": None}
    check(text, expected | {"=Zone für öffentliche Bauten und Anlagen": "gamma"})


def test_a_french_reglement():
    def chapter(number, zone, tag):
        return f"""
        *CHAPITRE {number} - DISPOSITIONS APPLICABLES À LA ZONE {zone}
        *Caractère de la zone
        La zone {zone} correspond au tissu {tag} de la commune, où se mêlent logements et commerces.
        *SECTION 1 - NATURE DE L'OCCUPATION DU SOL
        *ARTICLE {zone} 1 - OCCUPATIONS ET UTILISATIONS DU SOL INTERDITES
        Les carrières, sauf en limite de la zone N.
        *ARTICLE {zone} 2 - HAUTEUR
        Dans le secteur {zone}a :
        La hauteur est limitée à neuf mètres, fin.
        """

    text = f"""
    *TITRE I - DISPOSITIONS GÉNÉRALES
    *ARTICLE 3 - DIVISION DU TERRITOIRE EN ZONES
    - la zone UA, centre ancien omega ;
    - la zone 1AU, à urbaniser omega.
    *TITRE II - ZONES URBAINES
    {chapter("I", "UA", "alpha")}{chapter("II", "UB", "omega")}{chapter("III", "1AU", "beta")}
    *TITRE III - DISPOSITIONS APPLICABLES AUX ZONES AGRICOLES
    *ZONE A
    Il s'agit des terres gamma à protéger en raison de leur valeur agronomique.
    *ARTICLE A 1 - OCCUPATIONS INTERDITES
    Toute construction qui n'est pas nécessaire à une exploitation, fin.
    *TITRE IV - ANNEXES
    Lexique omega.
    """
    expected = {"UA": "alpha", "UAa": "alpha", "1AU": "beta", "1AUa": "beta", "A": "gamma"}
    check(text, expected | {"2AU": None, "N": None, "UC": None, "UAz": None})
    check(text, {"Ua=Zone urbaine dense": "alpha"})
    assert all(passage.text.endswith("fin.") for passage in passages(text, *expected).values())


@pytest.mark.parametrize(
    ("district", "title", "tag"),
    [
        ("LS=Lake Shore", "Lakeshore District", "alpha"),
        ("X=Rural 5", "Rural Five Acre District", "alpha"),
        ("X=Rural 5", "Rural Two Acre District", None),
        ("X=Flood Hazard", "Flood Hazard Overlay District", "alpha"),
        ("FC=Forest", "Forest Conservation District", "alpha"),
        ("F=Forest", "Forest Conservation District", None),
        ("X=Conservation", "Construction Standards", None),
        ("X=Agricultural", "Agricultural Uses", None),
        ("X=Northwest", "Northeast District", None),
        ("X=Lake Carley", "Lake Carey District", "alpha"),
        ("X=Inn", "INN", "alpha"),
        ("X=Game Reserve", "GAME RESERVE - 30 Acres", "alpha"),
        ("X=Hamlet", "Village and Hamlet Districts", "alpha"),
        ("X=Ski Village 2", "Ski Village II District", "alpha"),
        ("X=Village", "Village District Uses and Dimensions", "alpha"),
        ("X=Village", "Parking in the Village District", None),
    ],
)
def test_names_that_differ_between_map_and_document(district, title, tag):
    check(f"*Section 2.1 {title}\nThe purpose is alpha. {RULES}", {district: tag}, doubts=True)


def test_the_legend_links_a_symbol_to_a_heading_that_has_only_the_name():
    text = f"""
    *Section 1 Districts
    a) HM Hamlet District
    b) FR Forest Reserve District
    *Section 2 Hamlet District
    Homes alpha. {RULES}
    *Section 3 Forest Reserve District
    Woods beta. {RULES}
    """
    check(text, {"HM": "alpha", "FR": "beta"})


def test_a_row_of_column_heads_opens_no_passage():
    text = f"*VR\tRA\tFC\nLot size omega: one acre, five acres, ten acres. {RULES}"
    check(text, dict.fromkeys(["VR", "RA", "FC"]), doubts=True)


def test_a_short_word_that_starts_a_sentence_is_no_symbol():
    check(f"In keeping with the law, this bylaw omega is established for the town. {RULES}", {"IN": None})


@pytest.mark.parametrize(
    "text",
    [
        "§ 5. Wyznacza się teren zabudowy alpha, oznaczony symbolem 1MN, dla którego ustala się:\n1) wysokość 9 m.\n"
        "§ 6. Wyznacza się teren usług beta (2U).\n2. Dojazd z terenu 1MN.\n§ 7. Koniec omega.",
        "§ 5. Ustala się przeznaczenie terenów:\n1) 1MN – teren zabudowy alpha;\n2) 2U – teren usług beta;\n"
        "3) 3ZL – las omega.",
        "§ 5\n*1MN (pow. 0,52 ha) – teren zabudowy alpha\n1. Wysokość do 9 m.\n*2U (pow. 1,2 ha) – teren usług beta\n"
        "1. Wysokość do 12 m.\n§ 6\nKoniec omega.",
        "§ 5. 1. Teren 1MN przeznacza się pod zabudowę alpha.\n2. Teren 2U przeznacza się pod usługi beta.\n"
        "3. Teren 3ZL przeznacza się pod las omega.",
        "§ 5. Tereny oznaczone symbolem:\n1MN\nprzeznacza się pod zabudowę alpha.\n§ 6. Tereny oznaczone symbolem:\n"
        "2U\nprzeznacza się pod usługi beta.",
        "§ 5. Ustalenia dla terenu 1MN:\n1) przeznaczenie: zabudowa alpha;\n§ 6. Ustalenia dla terenu 2U:\n"
        "1) przeznaczenie: usługi beta.",
        "Lp.\nSymbol\nUstalenia\n1.\n1MN\nZabudowa alpha do 9 m.\n2.\n2U\nUsługi beta do 12 m.\n3.\n3ZL\nLas omega.",
        "Symbol terenu: 1MN\nPrzeznaczenie: zabudowa alpha.\nSymbol terenu: 2U\nPrzeznaczenie: usługi beta.\n"
        "Symbol terenu: 3ZL\nPrzeznaczenie: las omega.",
        "*Tereny zabudowy mieszkaniowej jednorodzinnej wolnostojącej – 1MN\nPrzeznaczenie: domy alpha.\n"
        "*Tereny usług publicznych oraz handlu i rzemiosła – 2U\nPrzeznaczenie: usługi beta.",
        "1MN Teren zabudowy alpha, na którym dopuszcza się budynki o wysokości do 9 m z dachami stromymi.\n"
        "2U Teren usług beta, na którym dopuszcza się budynki o wysokości do 12 m z dachami płaskimi.\n"
        "3ZL Teren lasu omega, na którym nie dopuszcza się budynków ani ogrodzeń żadnego rodzaju.",
        "§ 5. Dla terenu zabudowy mieszkaniowej oznaczonego na rysunku planu\nsymbolem 1MN:\n"
        "1) ustala się zabudowę alpha do 9 m.\n§ 6. Dla terenu usług oznaczonego na rysunku planu symbolem\n2U:\n"
        "1) ustala się usługi beta do 12 m.",
        "§ 5. 1. Ustala się teren zabudowy alpha – 1MN.\n2. Wysokość budynków wynosi do 9 m, a dachy są strome.\n"
        "§ 6. 1. Ustala się teren usług beta – 2U.\n2. Wysokość budynków wynosi do 12 m, a dachy są płaskie.",
    ],
)
def test_polish_layouts(text):
    check(text, {"1MN": "alpha", "2U": "beta", "2MN": None})


def test_a_cross_reference_at_the_start_of_a_line_does_not_end_a_passage():
    text = f"*Section 2.1 Forest District\nThe purpose is alpha. {RULES}\nUses (see\nSection 8.1)\nCamps beta."
    check(text, {"F=Forest": "alpha beta"})


@pytest.mark.parametrize("rules_first", [False, True])
@pytest.mark.parametrize(
    "statement",
    [
        "{n}. {name} District. The purpose of this district is {tag}, {more}.",
        "*{name} District\nThis land is mostly {tag}, {more}.",
        "{name}: It is intended for {tag}, {more}.",
    ],
)
def test_a_purpose_that_stands_apart_from_the_rules_comes_first(statement, rules_first):
    districts = list(enumerate([("Village", "alpha"), ("Forest", "beta"), ("Lake", "omega")], 1))
    more = "which the town wants to keep as it has been since the first settlers came over the hills"
    purposes = [statement.format(n=n, name=name, tag=tag, more=more) for n, (name, tag) in districts]
    purposes = ["*Section 5.1 Districts", *purposes, "*Section 5.2 Map", "The map omega hangs in the town office."]
    rules = [
        f"*Table 2.{n} {name} District\nPermitted uses\n{RULES}\nSetback {n}0 feet\n{RULES}"
        for n, (name, _) in districts
    ]
    text = "\n".join(
        ["*Chapter 1", *(rules if rules_first else purposes), "*Chapter 2", *(purposes if rules_first else rules)]
    )
    names = {"V=Village": "alpha", "F=Forest": "beta", "L=Lake": "omega"}
    check(text, names)
    village = passages(text, *names)["V=Village"].text
    assert village.index("alpha") < village.index("Setback 10 feet")


def test_the_title_above_a_line_of_symbols_belongs_to_the_passage():
    text = "§ 5. Tereny zabudowy alpha\n1MN\nWysokość do 9 m.\n§ 6. Tereny usług beta\n2U\nWysokość do 12 m."
    check(text, {"1MN": "alpha", "2U": "beta"})


def test_a_general_rule_for_many_kinds_of_zone_loses_to_a_zone_s_own():
    general = "§ 4. Dla terenów 1MN, 2U, 3ZP wyznacza się strefę ochrony omega, " + "w której chroni się widok, " * 15
    check(f"{general}.\n{sections('1MN', '2U')}", {"1MN": "alpha", "2U": "beta"})


def test_a_proviso_for_one_zone_stays_within_the_section_of_its_group():
    rules = "a) wysokość beta do 12 m, " + "a dachy mają być strome, " * 12
    text = f"§ 5. Na planie wyznacza się tereny alpha oznaczone symbolami 1MN÷3MN.\n2. Dla terenu 2MN:\n{rules}"
    check(text, {"1MN": "alpha beta", "2MN": "alpha beta"})


SIDE_MATTERS = """
§ 2. W zakresie ochrony środowiska:
1) teren 9MW zalicza się do terenów przeznaczonych pod zabudowę omega;
2) dla terenu 9MW ustala się pas zieleni omega od północy i od wschodu działki.
§ 3. 1. Zabudowa ma być zwarta.
2. W obrębie terenów 2U i 9MW ustala się minimalną powierzchnię zieleni omega, równą jednej piątej działki.
§ 4. Ustala się stawkę procentową:
1) 1MN, 2U – 30% omega od wzrostu wartości;
2) 9MW – 1% omega od wzrostu wartości.
"""


@pytest.mark.parametrize(
    "layout",
    [
        "{n}. Tereny zwartej zabudowy przy dawnym rynku oznaczone symbolami {symbol}\n1) Przeznaczenie: {tag}.",
        "§ 1{n}. Teren zabudowy, oznaczony symbolem {symbol}, o powierzchni 2 ha.\n1. Przeznaczenie: {tag}.",
        "§ 1{n}. Karta terenu\n1. Symbol: {symbol}\n2. Powierzchnia: 2 ha\n3. Przeznaczenie: {tag}",
        "§ 1{n}. Tereny zabudowy\n1. Wyznacza się teren oznaczony symbolem {symbol}.\n2. Dopuszcza się tu domy {tag}.",
    ],
)
def test_a_rule_on_a_side_matter_is_no_passage(layout):
    own = [layout.format(n=1, symbol="1MN", tag="alpha"), layout.format(n=2, symbol="2U", tag="beta")]
    check(
        "\n".join([SIDE_MATTERS, "§ 5. Ustalenia szczegółowe", *own]),
        {"1MN": "alpha", "2U": "beta", "9MW": None},
        doubts=True,
    )


def test_a_height_that_is_laid_down_is_no_purpose():
    text = "1.1 Im WA sind nur Wohngebäude alpha und Läden zulässig.\n2.1 Im WA wird die Firsthöhe beta festgesetzt."
    assert passages(text, "WA")["WA"].text.startswith("1.1 Im WA sind nur Wohngebäude alpha")


def test_a_list_of_purposes_comes_before_each_zone_s_rules():
    rules = "ustala się:\n1) jeden budynek delta na działce, " + "a obok niego garaż albo wiatę, " * 5
    text = f"""
    § 3. Ustala się przeznaczenie terenów:
    1) tereny domów alpha, oznaczone symbolami: 1MN, 2MN;
    2) teren sklepów beta, oznaczony symbolem U;
    3) teren drogi gamma, oznaczony symbolem 1KD;
    4) teren lasu omega, oznaczony symbolem ZL.
    § 4. Dla terenów 1MN i 2MN {rules}
    § 5. Dla terenu U {rules}
    """
    check(text, {"1MN": "alpha delta", "U": "beta delta", "1KD": "gamma", "3MN": None})


def test_a_statement_is_a_purpose_where_the_line_above_its_list_says_so():
    more = "and to keep the land much as it has been since the first settlers came over the hills"
    text = f"""
    *2.2 Aims
    The purposes of the districts of Article II are:
    A. Village Area – To gather alpha, {more}.
    B. Forest Area – To shelter beta, {more}.
    *2.2.1 Map
    The map omega hangs in the town office.
    *3.1 Village Area
    A. Description. West of the river delta. {RULES * 4}
    *3.2 Forest Area
    A. Description. East of the river delta. {RULES * 4}
    """
    check(text, {"V=Village": "alpha delta", "F=Forest": "beta delta"})


def test_names_of_the_same_words_stay_apart():
    names = {"Retail/Light Industry": "alpha", "Light Retail/Light Industry": "beta", "Light Industry/Retail": "gamma"}
    text = "\n".join(f"*Section {n} {name}\nFor {tag}. {RULES}" for n, (name, tag) in enumerate(names.items(), 1))
    check(text, {f"={name}": tag for name, tag in names.items()})


@pytest.mark.parametrize(
    "layout",
    [
        "*ARTICLE 1 {symbol} - USAGES\nLes dépôts {tag} sont interdits.\n*ARTICLE 2 {symbol} - HAUTEUR\nNeuf mètres.",
        "*La zone du bourg « {symbol} »\nElle correspond au tissu {tag} de la commune et à ses abords.",
        "*Dispositions applicables à la zone du bourg {symbol}\nVocation : le tissu {tag} et ses abords immédiats.",
    ],
)
def test_french_layouts(layout):
    tags = {"UA": "alpha", "I AU": "beta", "N": "gamma"}
    text = "\n".join(layout.format(symbol=symbol, tag=tag) for symbol, tag in tags.items())
    check(text, tags)
    check(text, {"AU": None})


def test_a_purpose_after_a_preamble_comes_first():
    text = f"*Section 3 Flood District (FP)\nA. Authority. {RULES * 6}\nB. Purpose. Meadows alpha.\nC. Uses. Hay beta."
    passage = passages(text, "FP")["FP"].text
    assert passage.startswith("B. Purpose. Meadows alpha. Section 3 Flood District")
    assert passage.endswith("two acres. C. Uses. Hay beta.")


def test_the_explanatory_report_does_not_win():
    text = """
    *C. Textliche Festsetzungen
    *§ 1 Art der baulichen Nutzung
    (1) Die mit WA gekennzeichneten Bereiche werden als Allgemeines Wohngebiet alpha festgesetzt.
    *D. Begründung
    *D.1.1. Allgemeines Wohngebiet (WA)
    Das Gebiet dient dem Wohnen omega, weil in der Stadt seit Jahren Wohnungen für Familien fehlen.
    """
    check(text, {"WA=Allgemeines Wohngebiet": "alpha"})


def test_a_document_in_a_language_whose_words_are_unknown():
    uses = {"AK": "kerrostalojen alpha", "TY": "teollisuuden beta", "VP": "puistojen omega", "LP": "autojen gamma"}
    legend = "\n".join(f"{symbol} korttelialue" for symbol in uses)
    rules = "Rakennukset on sijoitettava tontille niin, että niiden väliin jää riittävästi vapaata tilaa."
    own = (
        f"*Pykälä {n} Kortteli {symbol}\nAlue on {use} käytössä. {rules}"
        for n, (symbol, use) in enumerate(uses.items(), 2)
    )
    check("\n".join(["*Pykälä 1 Merkinnät", legend, *own]), {"AK": "alpha", "TY": "beta", "LP": "gamma", "KL": None})


@pytest.mark.parametrize(
    ("read", "symbol", "is_scanned", "is_found"),
    [
        ("0-2", "C-2", True, True),
        ("R-l", "R-1", True, True),
        ("0-2", "C-2", False, False),
        ("O-2", "C-2", True, False),
    ],
)
def test_a_symbol_that_ocr_misread_is_restored(read, symbol, is_scanned, is_found):
    texts = [f"Section 2 {read} District", f"The purpose is shops. {RULES}"]
    found = find_passages("plan", [Line(text, is_scanned=is_scanned) for text in texts], [District(symbol)])
    assert bool(found) == is_found


def test_a_table_of_uses_belongs_to_none_of_its_columns():
    text = "Use\nVR\nRA\nFC\nSingle dwelling omega\nPermitted\nPermitted\nConditional\nRetail store\nPermitted"
    check(text, {"VR": None, "RA": None, "FC": None})


SHOPS = f"*Section 5 Commercial Districts\nThe C-1 district is for shops beta. {RULES}"
LIST = "*Section 3 Districts\nA. Homes\nR-1 Low Density\nR-2 High Density\nB. Trade\nC-1 Retail\n"


@pytest.mark.parametrize("is_styled", [True, False])
@pytest.mark.parametrize(
    "family",
    [
        "*Section 4 R-1 through R-2 Residential Districts\n{text}",
        "*Section 4 Residential Districts\n{text}\nStandard\tR-1\tR-2\nLot area\t9000\t7000",
        LIST + "*Section 4 Residential Districts\n{text}",
    ],
)
def test_one_article_for_a_family_of_districts(family, is_styled):
    text = family.format(text=f"These districts provide for homes alpha. {RULES}") + f"\n{SHOPS}"
    check(text if is_styled else text.replace("*", ""), {"R-1": "alpha", "R-2": "alpha", "C-1": "beta", "R-7": None})


def test_a_table_of_figures_does_not_outweigh_the_section_of_a_class():
    text = f"""
    *Section 2 RS Residence Districts
    These are for houses alpha. {RULES}
    *Section 3 BG General Business
    These are for shops beta. {RULES}
    *Section 4 Dimensions
    RS-10\t10,000\t80
    RS-7\t7,000\t65
    BG-2.0\t5,000\t40
    """
    check(text, {"RS-10": "alpha", "RS-7": "alpha", "BG-2.0": "beta"})


DISTRICTS = [("LF", "Lake Front", "alpha"), ("GB", "General Business", "beta"), ("FR", "Forest Reserve", "gamma")]


def test_a_later_series_of_sections_does_not_displace_the_first():
    first = [f"*2.{n} {name}\nMostly {tag}. {RULES}" for n, (_, name, tag) in enumerate(DISTRICTS, 1)]
    later = [
        f"*Section 7.{n} {symbol} {name} Standards\nHouses and shops delta need a lot on a street. {RULES}"
        for n, (symbol, name, _) in enumerate(DISTRICTS, 1)
    ]
    check("\n".join(first + later), {f"{symbol}={name}": f"{tag} delta" for symbol, name, tag in DISTRICTS})


def test_symbols_that_are_the_initials_of_titles():
    text = "\n".join(
        f"*Section {n} {name} District\nThe purpose is {tag}. {RULES}" for n, (_, name, tag) in enumerate(DISTRICTS, 1)
    )
    check(text, {symbol: tag for symbol, _, tag in DISTRICTS})
    check(text, {"LF": None, "XY": None, "ZZ": None})


def test_an_article_holds_its_sections_though_a_section_came_first():
    articles = (
        f"ARTICLE {n}\n“{symbol}” {name.upper()} DISTRICT\n"
        f"SECTION {n}01. INTENT. This district is for {tag}. {RULES}\nSECTION {n}02. USES. {RULES}"
        for n, (symbol, name, tag) in enumerate(DISTRICTS, 2)
    )
    text = "\n".join(["Section 1. Adoption", "This ordinance omega is adopted.", *articles])
    check(text, {symbol: tag for symbol, _, tag in DISTRICTS})
