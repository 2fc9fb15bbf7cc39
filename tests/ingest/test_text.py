"""Texts come out right, whatever encoding a file has or claims."""

import random
import struct

import pytest

from zoneclf.ingest.readers.values import as_text

TEXTS = {
    "cp1250": ["Tereny leśne i łąki", "Żwirownia"],
    "cp1251": ["Жилая зона", "Зона промышленности"],
    "cp1252": ["Forêt", "zone à urbaniser"],
    "cp1254": ["Konut alanı", "Yeşil alan"],
    "cp932": ["第一種低層住居専用地域", "工業地域"],
    "gbk": ["居住用地", "公园绿地"],
    "iso8859-2": ["Tereny usług oświaty", "Zieleń urządzona i łąki"],
}


def texts(found):
    return [text for _, text in found.rows]


@pytest.mark.parametrize("encoding", TEXTS)
@pytest.mark.parametrize("label", [None, "UTF-8", "ISO-8859-1"])
def test_a_shapefile_with_no_label_or_a_wrong_one(read, blocks, save, encoding, label):
    path = save(blocks(2, text=TEXTS[encoding]), "plan.shp", encoding=encoding.replace("iso", "ISO-"))
    path.with_suffix(".cpg").write_text(label) if label else path.with_suffix(".cpg").unlink()
    assert texts(read(path)) == TEXTS[encoding]


@pytest.mark.parametrize("label", ["ANSI 1250", "1250\r\n", "windows-1250", "\ufeffcp1250"])
def test_a_label_settles_what_a_short_text_cannot(read, blocks, save, label):
    path = save(blocks(1, text=["pęk"]), "plan.shp", encoding="cp1250")
    path.with_suffix(".cpg").write_text(label, encoding="utf-8")
    found = read(path)
    assert (texts(found), found.notes) == (["pęk"], "")


@pytest.mark.parametrize(("letter", "kept"), [("ł", 1), ("地", 1), ("地", 2), ("𝔸", 3)])
def test_half_a_letter_at_the_end_of_a_field_is_dropped(read, blocks, save, letter, kept):
    start = "łąki " + "a" * (247 - kept)
    table = (path := save(blocks(1, text=[start + "@" * kept]), "plan.shp")).with_suffix(".dbf")
    table.write_bytes(table.read_bytes().replace(b"@" * kept, letter.encode()[:kept]))
    assert struct.unpack_from("B", table.read_bytes(), 32 * 3 + 16) == (254,)
    assert texts(read(path)) == [start]


@pytest.mark.parametrize("suffix", ["shp", "gpkg", "fgb"])
def test_a_text_that_was_cut_to_another_width_is_still_utf8(read, blocks, save, suffix):
    whole = ["Tereny leśne", "Tereny zabudowy mieszkaniowej i us"]
    path = save(blocks(2, text=[whole[0], f"{whole[1]}@"]), f"plan.{suffix}")
    table = path.with_suffix(".dbf") if suffix == "shp" else path
    table.write_bytes(table.read_bytes().replace(b" us@", b" us\xc5"))
    assert sorted(texts(read(path))) == whole


@pytest.mark.parametrize("suffix", ["geojson", "gml", "kml", "csv"])
@pytest.mark.parametrize("encoding", ["cp1250", "utf-16", "utf-8-sig"])
def test_a_text_file_that_is_not_the_utf8_that_it_should_be(read, blocks, save, suffix, encoding):
    options = {"csv": {"GEOMETRY": "AS_WKT"}, "kml": {"driver": "LIBKML"}}.get(suffix, {})
    path = save(blocks(2, text=TEXTS["cp1250"]).to_crs(4326), f"plan.{suffix}", **options)
    path.write_bytes(path.read_text(encoding="utf-8").encode(encoding))
    assert texts(read(path, crs="EPSG:4326")) == TEXTS["cp1250"]


def test_a_geopackage_with_bytes_in_a_code_page(read, blocks, save):
    path = save(blocks(1, text=["@" * 19]))
    path.write_bytes(path.read_bytes().replace(b"@" * 19, TEXTS["cp1250"][0].encode("cp1250")))
    assert texts(read(path)) == TEXTS["cp1250"][:1]


def test_any_value_can_be_written_into_xml():
    from lxml import etree

    generator = random.Random(0)
    letters = [*map(chr, range(160)), "\ufffe", "\uffff", "\ud800", "ż"]
    for _ in range(200):
        element = etree.Element("label")
        element.text = as_text("a" + "".join(generator.choices(letters, k=8)) + "z")
        assert etree.fromstring(etree.tostring(element)).text == element.text
    assert as_text("hou\x01sing\x0barea") == "housing area"


@pytest.mark.parametrize(("encoding", "text"), [("cp1255", "שטח ציבורי פתוח"), ("cp1258", "công viên")])
def test_a_code_page_with_combining_marks_keeps_the_last_letter(read, blocks, save, encoding, text):
    path = save(blocks(2, text=["x" * len(text), "y"]), "plan.shp")
    table = path.with_suffix(".dbf")
    table.write_bytes(table.read_bytes().replace(b"x" * len(text), text.encode(encoding)))
    path.with_suffix(".cpg").write_text(encoding[2:])
    assert texts(read(path)) == [text, "y"]
    assert texts(read(path, where=f"text = '{text}'")) == [text]
