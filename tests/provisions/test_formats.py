"""Each format's reader, on small files that the tests write. A word such as `omega` is text that must not be read."""

import logging
import random
import time
import zipfile

import docx
import numpy as np
import pypdfium2
import pytest
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from zoneclf.errors import InputError, ZoneclfError
from zoneclf.provisions.passages import find_passages
from zoneclf.provisions.readers import ocr
from zoneclf.provisions.records import District, Line
from zoneclf.provisions.sources import read_source

SECTIONS = {
    "R-1": [
        "Section 4.1 R-1 Residential District",
        "The purpose of this district is to provide",
        "for detached houses on quiet streets.",
    ],
    "C-2": [
        "Section 4.2 C-2 Commercial District",
        "The purpose of this district is to provide",
        "for shops and offices near the centre.",
    ],
    "AG": [
        "Section 4.3 AG Agricultural District",
        "The purpose of this district is to protect",
        "farmland and pasture from any building.",
    ],
}
EXPECTED = {symbol: " ".join(lines) for symbol, lines in SECTIONS.items()}
PAIRS = [(title, " ".join(rest)) for title, *rest in SECTIONS.values()]


def texts(path, symbols=SECTIONS):
    found = find_passages(path.name, read_source(str(path), "provisions", None).lines, map(District, symbols))
    return {district.symbol: passage.text for district, passage in found.items()}


def column(lines, left=0.1, top=0.9):
    return [(left, top - 0.02 * n, line) for n, line in enumerate(lines)]


def page(placed):
    figure = Figure(figsize=(8, 11))
    for left, top, text in placed:
        figure.text(left, top, text, size=10)
    return figure


def scanned(figure, turns=0):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    figure.set_dpi(200)
    (canvas := FigureCanvasAgg(figure)).draw()
    scan = Figure(figsize=(11, 8) if turns % 2 else (8, 11), dpi=200)
    scan.figimage(np.rot90(np.asarray(canvas.buffer_rgba()), turns))
    return scan


def write_pdf(path, figures):
    with rc_context({"pdf.fonttype": 42}), PdfPages(path) as pdf:
        for figure in figures:
            pdf.savefig(figure, dpi=200)
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


@pytest.fixture
def word_file(tmp_path):
    document = docx.Document()
    document.styles.add_style("Repealed", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.strike = True
    for title, text in PAIRS:
        document.add_heading(title, 2)
        paragraph = document.add_paragraph()
        paragraph.add_run("omega ").font.strike = True
        paragraph.add_run("omega ").font.double_strike = True
        paragraph.add_run("omega ").font.hidden = True
        paragraph.add_run("omega ", "Repealed")
        paragraph.add_run(text).font.strike = False
    document.save(tmp_path / "a.docx")
    return tmp_path / "a.docx"


def test_word_drops_what_is_struck_out_or_hidden(word_file):
    assert texts(word_file) == EXPECTED


def test_a_strict_word_file_with_a_dangling_link_is_read(word_file):
    def change(name, data):
        data = data.replace(
            b"schemas.openxmlformats.org/wordprocessingml/2006", b"purl.oclc.org/ooxml/wordprocessingml"
        )
        data = data.replace(b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument")
        return data.replace(b"theme/theme1.xml", b"NULL") if name.endswith(".rels") else data

    assert texts(rewrite(word_file, change)) == EXPECTED


def test_odt_with_outline_numbers(tmp_path):
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "text", "style"))
    styles = (
        '<style:style style:name="Out"><style:text-properties style:text-line-through-style="solid"/></style:style>'
        '<text:outline-style><text:outline-level-style style:num-format="1" style:num-prefix="Section 4."/>'
        "</text:outline-style>"
    )
    body = "".join(
        f'<text:h text:outline-level="1">{title[12:]}</text:h><text:p><text:span text:style-name="Out">omega'
        f"</text:span>{text.replace(' ', '<text:s/>', 1)}<office:annotation>omega</office:annotation></text:p>"
        for title, text in PAIRS
    )
    with zipfile.ZipFile(tmp_path / "a.odt", "w") as archive:
        archive.writestr("styles.xml", f"<office:document-styles {spaces}>{styles}</office:document-styles>")
        archive.writestr("content.xml", f"<office:d {spaces}><office:body>{body}</office:body></office:d>")
    assert texts(tmp_path / "a.odt") == EXPECTED


@pytest.mark.parametrize(
    ("name", "frame", "section"),
    [
        ("a.md", "{}", "## {title}\n\n~~omega~~ *{text}*\n\n"),
        ("a.md", "{}", "##\xa0{title}\n{text}\n"),
        ("a.txt", "{}", "{title:.11}\xa0{name}\n{text}\n"),
        ("a.txt", "{}", "{title}\r\n\r\n   {text}\r\n"),
        (
            "a.html",
            "<style>.x{{text-decoration: line-through}}</style>{}",
            "<h2>{title}</h2><span class=x>omega</span>{text}",
        ),
        ("a.html", "{}", "<p><b>{title}</b><br>{text}<font style='TEXT-DECORATION:line-through'>omega</font>"),
        (
            "a.xml",
            '<!DOCTYPE exdoc SYSTEM "absent.dtd"><exdoc><metadata>R-1 omega</metadata>{}</exdoc>',
            "<level><head><no>{title:.11}</no><heading>{name}</heading></head><block><txt>{text}</txt></block></level>",
        ),
        (
            "a.xml",
            '<plu:ReglementDU xmlns:plu="urn:plu" xmlns="urn:xhtml">{}</plu:ReglementDU>',
            '<plu:Titre intitule="{title}" idZone="porteeGenerale"><plu:Contenu>{text}</plu:Contenu></plu:Titre>',
        ),
    ],
)
def test_tagged_and_plain_formats(write, name, frame, section):
    body = "".join(section.format(title=title, name=title[12:], text=text) for title, text in PAIRS)
    assert texts(write(name, frame.format(body))) == EXPECTED


def test_cnig_tags_a_title_with_its_zones(write):
    titles = (
        f'<Titre intitule="{title}" idZone="{zones}"><Contenu><p>Elle est destinée {text}.</p></Contenu></Titre>'
        for title, zones, text in [("Le bourg", "UA,UB", "à l'habitat"), ("La campagne", "A", "à l'agriculture")]
    )
    found = texts(write("a.xml", f"<ReglementDU>{''.join(titles)}</ReglementDU>"), ["UB", "A", "N"])
    assert {symbol: text.split()[-1] for symbol, text in found.items()} == {"UB": "l'habitat.", "A": "l'agriculture."}


def test_xml_reads_no_other_file(write):
    secret = write("secret.txt", "omega")
    path = write("a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]><a><p>R-1 &e;</p></a>')
    assert [line.text for line in read_source(str(path), "provisions", None).lines] == ["R-1"]


def test_two_columns_drawn_row_by_row(tmp_path):
    placed = column(SECTIONS["R-1"] + SECTIONS["C-2"], 0.07) + column(SECTIONS["AG"], 0.55)
    assert texts(write_pdf(tmp_path / "a.pdf", [page(sorted(placed, key=lambda each: -each[1]))])) == EXPECTED


def test_line_numbers_and_struck_words_in_a_pdf(tmp_path):
    from matplotlib.lines import Line2D

    lines = [*SECTIONS["R-1"], "omega omega omega", *SECTIONS["C-2"], *SECTIONS["AG"]]
    figure = page([*column(map(str, range(1, len(lines) + 1)), 0.03), *column(lines)])
    figure.add_artist(Line2D([0.1, 0.3], [0.8435] * 2, linewidth=0.5))
    figure.add_artist(Line2D([0.1, 0.5], [0.8185] * 2, linewidth=0.5))  # an underline
    assert texts(write_pdf(tmp_path / "a.pdf", [figure])) == EXPECTED


@pytest.mark.parametrize("title_top", [0.9, 0.88])
def test_a_title_in_the_margin_goes_before_its_text(tmp_path, title_top):
    uses = {"W2": "zweigeschossige Wohnbauten", "G": "Betriebe des Gewerbes", "L": "Äcker und Weiden"}
    body, titles = [], []
    for n, (symbol, use) in enumerate(uses.items()):
        lines = [
            f"Diese Zone ist im ganzen Gebiet bestimmt für {use}.",
            "Im Übrigen gelten die allgemeinen Regeln dieses Reglements.",
        ]
        body += column([f"Art. {n + 1}", *lines], 0.3, 0.9 - 0.1 * n)
        titles.append((0.05, title_top - 0.1 * n, f"Zone {symbol}"))
    found = texts(write_pdf(tmp_path / "a.pdf", [page(body + titles)]), uses)
    assert {symbol: [use for use in uses.values() if use in text] for symbol, text in found.items()} == {
        symbol: [use] for symbol, use in uses.items()
    }


USES = [
    ["Use", "R-1", "C-2", "AG"],
    ["Multi-family dwelling", "X", "P", ""],
    ["Orchard", "C", "", "P"],
    ["Cottage", "P", "X", "P"],
]
PERMITTED = {"R-1": "Cottage", "C-2": "Multi-family dwelling", "AG": "Orchard; Cottage"}


def test_each_district_gets_its_own_column_of_a_table_of_uses(tmp_path, write):
    rows = "".join(f"<tr>{''.join(f'<td>{cell}' for cell in row)}" for row in USES)
    html = write("a.html", "".join(f"<h2>{title}</h2><p>{text}" for title, text in PAIRS) + f"<table>{rows}</table>")
    cells = [
        ((0.1, 0.45, 0.6, 0.75)[n], 0.6 - 0.02 * m, cell) for m, row in enumerate(USES) for n, cell in enumerate(row)
    ]
    pdf = write_pdf(tmp_path / "a.pdf", [page(column([line for lines in SECTIONS.values() for line in lines]) + cells)])
    for path in (html, pdf):
        assert texts(path) == {symbol: f"{text} {PERMITTED[symbol]}" for symbol, text in EXPECTED.items()}


@pytest.fixture
def partly_scanned(tmp_path, monkeypatch):
    monkeypatch.setenv("ZONECLF_HOME", str(tmp_path / "home"))
    first, second, third = SECTIONS.values()
    figures = [page(column(first)), scanned(page(column(second[:2]))), page(column(second[2:] + third))]
    return write_pdf(tmp_path / "a.pdf", figures)


def test_a_scanned_page_among_good_ones_is_read_once(partly_scanned, monkeypatch, caplog):
    with caplog.at_level(logging.WARNING):
        assert texts(partly_scanned) == EXPECTED
    assert "read by OCR, which may mistake letters: page 2." in caplog.text
    monkeypatch.delattr(ocr, "_Tesseract")
    assert texts(partly_scanned) == EXPECTED


def test_a_page_that_stays_unread_is_named_and_ends_the_passage(partly_scanned, monkeypatch, caplog):
    def refuse(*_):
        raise ZoneclfError("no network")

    monkeypatch.setattr("zoneclf.db.binaries.install", refuse)
    with caplog.at_level(logging.WARNING):
        assert texts(partly_scanned) == {symbol: EXPECTED[symbol] for symbol in ("R-1", "AG")}
    assert "page 2 cannot be read: it is a picture with no text, and OCR failed (no network)" in caplog.text


def test_a_scan_on_its_side_is_read_in_its_own_language(tmp_path, monkeypatch):
    monkeypatch.setenv("ZONECLF_HOME", str(tmp_path / "home"))
    text = "Das Gebiet ist für Wohngebäude und die nicht störenden Betriebe der Straße bestimmt."
    figure = scanned(page(column(["§ 4 Wohngebiet WA", *[text] * 6])), turns=1)
    assert text in texts(write_pdf(tmp_path / "a.pdf", [figure]), ["WA"])["WA"]


def test_a_garbled_text_layer_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("ZONECLF_HOME", str(tmp_path / "home"))
    lines = [
        "".join(chr(ord(c) - 29) if c.islower() else c for c in line) for lines in SECTIONS.values() for line in lines
    ]
    with pytest.raises(InputError, match="the text layer is unreadable"):
        texts(write_pdf(tmp_path / "a.pdf", [page(column(lines))]))


def test_empty_pages_hold_no_text(tmp_path):
    blank = pypdfium2.PdfDocument.new()
    blank.new_page(600, 800)
    blank.save(tmp_path / "blank.pdf")
    with pytest.raises(InputError, match=r"blank.pdf holds no text"):
        texts(tmp_path / "blank.pdf")


SIGNS = "( ) [ . , - – ÷ / § ² ½ ① ٣ İ ß 0 1 12 9999999999 I V a) 1.1 Art. Section Zone R-1 1MN MN UAb Village P X {0}"
MARKUP = "\t,\n,\n,\f,|,#,<p>,<b>,<td>,<tr>,<table>,</table>,<ol start=x><li>,<h1>"
SCRAPS = [*SIGNS.split(), *MARKUP.split(",")]
ODD_DISTRICTS = [
    District("² MN"),
    District("1MN"),
    District("R-1", "Village"),
    District("I", "("),
    District("{0}/½"),
    District("UAb", "1"),
]


@pytest.mark.parametrize("suffix", ["txt", "md", "html"])
def test_no_text_breaks_the_parsers(write, suffix):
    seeded = random.Random(1)
    for _ in range(60):
        text = "x" + "".join(seeded.choice(SCRAPS) + seeded.choice(["", " "]) for _ in range(seeded.randint(1, 150)))
        lines = read_source(str(write(f"a.{suffix}", text)), "provisions", "utf-8").lines
        districts = [*ODD_DISTRICTS, District("".join(seeded.sample(SCRAPS[:25], 3)))]
        assert all(0.5 <= each.confidence <= 1 for each in find_passages("a", lines, districts).values())


def test_a_damaged_file_is_refused_or_read(tmp_path, word_file):
    seeded = random.Random(2)
    for original in (word_file, write_pdf(tmp_path / "a.pdf", [page(column(SECTIONS["R-1"]))])):
        for _ in range(10):
            data = bytearray(original.read_bytes())
            del data[(start := seeded.randrange(len(data))) : start + seeded.choice([1, 100, 10_000])]
            (path := tmp_path / f"damaged{original.suffix}").write_bytes(data)
            try:
                assert texts(path).keys() <= SECTIONS.keys()
            except InputError as error:
                assert "damaged" in str(error)


@pytest.mark.parametrize("scrap", ["(", "1", "1,", "1.", "A.", "1MN-", "Village ", "a", "P\t", "1MN÷1999MN, ", ". "])
def test_a_long_line_of_one_thing_does_not_stall(scrap):
    find_passages("a", [Line("1MN homes")], ODD_DISTRICTS)
    start = time.process_time()
    find_passages("a", [Line("1MN " + scrap * (40_000 // len(scrap)) + "x")], ODD_DISTRICTS)
    assert time.process_time() - start < 5  # a pattern that backtracks takes minutes
