import zipfile

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from zoneclf.errors import InputError
from zoneclf.provisions import files
from zoneclf.provisions.passages import find_passages
from zoneclf.provisions.readers import read_document
from zoneclf.provisions.records import District
from zoneclf.provisions.sources import read_source

SECTIONS = [
    ("§ 5. Teren 1MN", "Przeznaczenie: zabudowa jednorodzinna, wolnostojąca i bliźniacza."),
    ("§ 6. Teren 11MN", "Przeznaczenie: zabudowa szeregowa, usługi i zieleń urządzona."),
]
TEXT = "\n".join(line for section in SECTIONS for line in section)
ROWS = [("1MN", "zabudowa, usługi; zieleń"), ("2ZŁ", 'łąki i "pastwiska" śródleśne')]


def rows(path, encoding=None):
    return [(row.symbol or row.zone_id, row.text) for row in read_source(str(path), "provisions", encoding).rows]


def passages(path):
    lines = read_source(str(path), "provisions", None).lines
    return list(find_passages(path.name, lines, [District("1MN"), District("11MN")]).values())


def write_pdf(path, pages):
    with rc_context({"pdf.fonttype": 42}), PdfPages(path) as pdf:
        for number, (heading, text) in enumerate(pages, 1):
            figure = Figure(figsize=(8, 11))
            figure.text(0.1, 0.95, f"Dziennik Urzędowy Województwa, pozycja 123, strona {number}")
            figure.text(0.1, 0.85, text)
            figure.text(0.1, 0.9, heading, weight="bold")  # drawn last, as a title in a frame is
            pdf.savefig(figure)
    return path


def write_docx(path, last_heading=None):
    document = docx.Document()
    document.add_heading(SECTIONS[0][0], 2)
    document.add_paragraph(SECTIONS[0][1])
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, SECTIONS[1], strict=True):
        cell.text = text
    if last_heading:
        document.add_heading(last_heading, 1)
    document.save(path)
    return path


def test_every_format_gives_the_same_passages(tmp_path, write):
    cells = "".join(f"<tr><td><b>{heading}</b><td><p>{text}<script>x()</script>" for heading, text in SECTIONS)
    page = f'<meta charset="windows-1250"><title>1MN</title><table>{cells}</table>'
    pdf = write_pdf(tmp_path / "a.pdf", SECTIONS)
    texts = [write("a.txt", TEXT), write("b.txt", TEXT.replace("\n", "\r\n"), "utf-16"), write("c.txt", TEXT, "cp1250")]
    texts.append(write("b.html", page.replace("windows-1250", "iso-8859-2"), "iso8859-2"))
    for path in [pdf, write_docx(tmp_path / "a.docx"), write("a.htm", page, "cp1250"), *texts]:
        assert [passage.text for passage in passages(path)] == [" ".join(section) for section in SECTIONS], path
    assert [(passage.page, passage.section) for passage in passages(pdf)] == [(1, "§ 5"), (2, "§ 6")]


def test_a_top_heading_ends_a_section_that_a_plain_paragraph_opened(tmp_path):
    assert passages(write_docx(tmp_path / "a.docx", "Przepisy końcowe"))[1].text == " ".join(SECTIONS[1])


def test_the_numbers_that_word_adds_are_read(tmp_path):
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (start, form, text) in enumerate([(5, "decimal", "§ %1."), (1, "lowerLetter", "%1%2)")])
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    lists = (
        f'<w:numbering {nsdecls("w")}><w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>'
        '<w:num w:numId="91"><w:abstractNumId w:val="90"/></w:num>'
        f'<w:num w:numId="92"><w:abstractNumId w:val="90"/>{restart}</w:num></w:numbering>'
    )
    document.part.numbering_part.element.extend(parse_xml(lists))
    for list_id, depth in [(91, 0), (91, 1), (91, 1), (0, 0), (91, 0), (91, 1), (92, 0), (92, 0)]:
        numbered = document.add_paragraph("x")._p.get_or_add_pPr().get_or_add_numPr()
        numbered.get_or_add_numId().val, numbered.get_or_add_ilvl().val = list_id, depth
    for style in ("List Number", "List Number", "List Bullet"):
        document.add_paragraph("x", style)
    document.save(tmp_path / "a.docx")
    numbers = [line.text[:-2] for line in read_source(str(tmp_path / "a.docx"), "provisions", None).lines]
    assert numbers == ["§ 5.", "5a)", "5b)", "", "§ 6.", "6a)", "§ 1.", "§ 2.", "1.", "2.", "-"]


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.xlsx", "a.odt", "a.csv"])
def test_a_damaged_or_foreign_file_is_named(write, name):
    with pytest.raises(InputError, match=name):
        read_source(str(write(name, "no such thing")), "provisions", None)


def test_html_reads_no_other_file(write):
    secret = write("secret.txt", "hidden words")
    page = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]><p>1MN &e;<iframe src="secret.txt"></iframe>'
    lines = read_source(str(write("a.html", page)), "provisions", None).lines
    assert "1MN" in str(lines)
    assert "hidden" not in str(lines)


@pytest.mark.parametrize(
    ("limit", "name", "unit"),
    [
        ("MAX_FILE_BYTES", "a.txt", "bytes"),
        ("MAX_UNPACKED_BYTES", "a.docx", "bytes once unpacked"),
        ("MAX_PAGES", "a.pdf", "pages"),
        ("MAX_DOCUMENT_CHARACTERS", "a.txt", "characters"),
        ("MAX_TEXT_CHARACTERS", "a.csv", "characters for one zone"),
    ],
)
def test_limits(tmp_path, write, monkeypatch, limit, name, unit):
    path = write(name, "symbol,text\n1MN,houses")
    if name == "a.pdf":
        write_pdf(path, SECTIONS)
    if name == "a.docx":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("word/document.xml", "  ")
    monkeypatch.setattr(files, limit, 1)
    with pytest.raises(InputError, match=f"past the limit of 1 {unit}"):
        read_source(str(path), "provisions", None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_table_as_people_save_it(write, encoding, delimiter):
    lines = ["Ustalenia planu, 2024", "", " SYMBOL ~Lp.~Text ", ' 1MN ~1~"zabudowa, usługi;\nzieleń"', "~~"]
    lines += ['2ZŁ~2~"łąki i ""pastwiska"" śródleśne"', "Razem~2", ""]
    assert rows(write("t.csv", "\r\n".join(lines).replace("~", delimiter), encoding)) == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zone à urbaniser, réservée aux activités liées à la forêt et aux rivières", "cp1252"),
        ("Zone naturelle protégée près du château", "cp1252"),
        ("Zone à urbaniser", "cp1252"),
        ("Grünfläche für öffentliche Straßen", "cp1252"),
        ("usługi", "cp1250"),
        ("łąki", "cp1250"),
        ("zieleń urządzona", "cp1250"),
        ("Tereny zabudowy mieszkaniowej jednorodzinnej z usługami, łąki i lasy śródpolne", "cp1250"),
        ("Tereny usług, łąki i lasy śródpolne", "cp1250"),
        ("Farmer’s land – “open”", "cp1252"),
    ],
)
def test_a_short_table_keeps_its_accents(write, text, encoding):
    assert rows(write("t.csv", f"symbol;text\nA;{text}\n", encoding)) == [("A", text)]


def test_a_given_encoding_holds_unless_the_file_is_utf8(write):
    for encoding in ("cp852", "utf-8"):
        assert rows(write("t.csv", "symbol,text\nA,łąki\n", encoding), "cp852") == [("A", "łąki")]


def test_a_workbook_with_notes_title_rows_and_numbers(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("Zones")
    for row in [["Plan 7"], [], [None, "Zone_ID", "Provisions"], [None, 12.0, "a"], [], [None, "007", "b"]]:
        sheet.append(row)
    workbook.save(tmp_path / "t.xlsx")
    read = read_source(str(tmp_path / "t.xlsx"), "provisions", None).rows
    assert [(row.place, row.zone_id, row.text) for row in read] == [
        ("sheet Zones, row 4", "12", "a"),
        ("sheet Zones, row 6", "007", "b"),
    ]


def test_a_cell_may_list_several_symbols(write):
    assert rows(write("t.csv", "symbols,text\n1MN; 2MN,houses\n")) == [("1MN", "houses"), ("2MN", "houses")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("symbol,colour\nA,red\n", "no header"),
        ("symbol,text,text\nA,a,b\n", "columns 'text' and 'text'"),
        ("symbol,text\nA,houses, shops\n", "row 2 has more cells than the header"),
        ('symbol,text\nA,"houses\nB,shops\n', "quotation mark"),
        ("symbol,text\nA,houses\n,shops\n", "row 3 has no symbol"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(write, text, cause):
    with pytest.raises(InputError, match=cause):
        rows(write("t.csv", text))


@pytest.mark.parametrize("hyphen", ["\u2010", "\u2011", "\u2212"])
def test_any_hyphen_joins_a_symbol(tmp_path, hyphen):
    [line] = read_document(tmp_path / "a.txt", f"R{hyphen}1 District".encode(), None)
    assert line.text == "R-1 District"
