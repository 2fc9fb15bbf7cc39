"""Archives, side files and odd file names."""

import gzip
import os
import shutil
import struct
import zipfile
import zlib

import inflate64
import py7zr
import pytest

from zoneclf.errors import InputError
from zoneclf.ingest import limits
from zoneclf.literal_paths import written_plainly

ROWS = [(f"{n}MN", f"zabudowa śródmiejska {n}") for n in range(4)]


def pack(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes | str) else content.read_bytes())
    return path


def pack_with_deflate64(path, name, content):
    """Store the packed bytes, then mark them as packed in both of the member's headers."""
    deflater = inflate64.Deflater()
    data = bytearray(pack(path, {name: deflater.deflate(content) + deflater.flush()}).read_bytes())
    for method in (8, data.rindex(b"PK\1\2") + 10):
        struct.pack_into("<H", data, method, 9)
        struct.pack_into("<I", data, method + 6, zlib.crc32(content))
        struct.pack_into("<I", data, method + 14, len(content))
    path.write_bytes(data)
    return path


def test_each_kind_of_archive(read, blocks, save, tmp_path):
    folder, content = save(blocks(), "export/plan.shp").parent, save(blocks()).read_bytes()
    with py7zr.SevenZipFile(seven := tmp_path / "plan.7z", "w") as archive:
        archive.writeall(folder, "export")
    (gzipped := tmp_path / "plan.gpkg.gz").write_bytes(gzip.compress(content))
    geodatabase = save(blocks(), "town.gdb", driver="OpenFileGDB")
    archives = [
        seven,
        gzipped,
        *(shutil.make_archive(tmp_path / "plan", kind, folder) for kind in ("tar", "gztar", "xztar")),
        shutil.make_archive(tmp_path / "top", "zip", geodatabase),
        pack(tmp_path / "renamed.zip", {f"data/{each.name}": each for each in geodatabase.iterdir()}),
        pack(tmp_path / "nested.zip", {"a/inner.7z": seven, "readme.txt": "Zones"}),
        pack(
            tmp_path / "cased.zip",
            {each.name.upper() if each.suffix != ".shp" else each.name: each for each in folder.iterdir()},
        ),
        pack(tmp_path / "climbing.zip", {"../../plan.gpkg": content}),
        pack_with_deflate64(tmp_path / "windows.zip", "plan.gpkg", content),
    ]
    for archive in archives:
        assert read(archive).rows == ROWS, archive


def test_damaged_and_locked_archives(read, blocks, save, tmp_path):
    with py7zr.SevenZipFile(locked := tmp_path / "locked.7z", "w", password="secret") as archive:
        archive.write(save(blocks()), "plan.gpkg")
    (cut := tmp_path / "cut.7z").write_bytes(locked.read_bytes()[:300])
    flipped = pack_with_deflate64(tmp_path / "flipped.zip", "plan.geojson", save(blocks(), "a.geojson").read_bytes())
    flipped.write_bytes(flipped.read_bytes()[:90] + b"\0\0" + flipped.read_bytes()[92:])
    inner = pack(tmp_path / "outer.zip", {"plan.gpkg": tmp_path / "plan.gpkg", "more.7z": cut})
    for path, message in ((locked, "password"), (cut, "unpacked"), (flipped, "unpacked"), (inner, "more.7z")):
        with pytest.raises(InputError, match=message):
            read(path)


def test_inner_archives_share_the_limits(read, blocks, save, tmp_path, monkeypatch):
    path = save(blocks())
    for depth in range(limits.ARCHIVE_DEPTH + 1):
        path = pack(tmp_path / f"{depth}.zip", {path.name: path})
    with pytest.raises(InputError, match="inside each other"):
        read(path)
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    (packed := tmp_path / "plan.geojson.gz").write_bytes(gzip.compress(bytes(20_000)))
    with pytest.raises(InputError, match="over the limit"):
        read(packed)


def test_the_zones_among_other_things_in_an_archive(read, blocks, save, tmp_path):
    zones, older = save(blocks(), "zones.shp.zip"), save(blocks(2), "old/zones.shp.zip")
    files = {
        "boundary.geojson": save(blocks().dissolve().to_crs(4326), "boundary.geojson"),
        "legend.csv": "kod;opis\nMN;domy, łąki;x;y\n".encode("cp1250"),
        "shapes.csv": "id,shape\n1,round\n",
        "metadata.xml": '<MD_Metadata xmlns:gml="http://www.opengis.net/gml">R&D',
        "style.json": "{'colour': ",
        "plan.dwg": b"AC1032",
    }
    found = read(pack(tmp_path / "download.zip", {"zones.zip": zones, **files}))
    assert found.rows == ROWS
    assert "plan.dwg" in found.notes
    assert "and not boundary" in found.notes
    found = read(pack(tmp_path / "both.zip", {"zones.gpkg": save(blocks(), "zones.gpkg"), "old.zip": older}))
    assert (found.rows, "old.zip" in found.notes) == (ROWS, True)
    forms = {name: save(blocks(count).to_crs(4326), name) for name, count in (("town.geojson", 1), ("town.gpkg", 4))}
    found = read(pack(tmp_path / "forms.zip", forms))
    assert (found.rows, "town.geojson" in found.notes) == (ROWS, True)
    with pytest.raises(InputError, match="--layer: far, zones"):
        read(pack(tmp_path / "two.zip", {"far.gpkg": save(blocks(1, row=5), "far.gpkg"), "zones.zip": zones}))


def test_a_folder_names_each_file_that_is_left_out(dataset, blocks, save, tmp_path):
    save(blocks(), "plan.shp")
    for name in ("south.dwg", "east.rar", "rules.pdf", "plan.qml"):
        (tmp_path / name).write_text("other")
    result = dataset.ingest(tmp_path)
    assert [each.file for each in result.skipped] == [str(tmp_path / name) for name in ("east.rar", "south.dwg")]
    assert (len(result.plans), result.failures) == (1, ())
    assert "rules.pdf cannot be read" in result.pairs[0]


ODD_NAMES = ["!town", "a;b", "a?b#c", "PG:town", "zip:town", "~town", "%41 *[a]", "ż" * 125, os.fsdecode(b"caf\xe9\n")]


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".gml", ".csv"])
def test_any_file_name_is_taken_literally(read, blocks, save, tmp_path, monkeypatch, suffix):
    save(blocks(1), "decoy/town.gpkg")
    (tmp_path / "decoy").rename(folder := tmp_path / "a!b;c")
    monkeypatch.chdir(folder)
    for name in ODD_NAMES:
        with written_plainly(folder / f"{name}{suffix}") as plain:
            blocks().to_wkt().to_csv(plain) if suffix == ".csv" else blocks().to_file(plain, layer="town")
        assert read(f"{name}{suffix}", crs="EPSG:2180" if suffix == ".csv" else None).rows == ROWS, name


def test_a_name_that_is_not_utf8_can_be_stored_and_found_again(dataset, blocks, save, tmp_path):
    save(blocks()).rename(tmp_path / os.fsdecode(b"caf\xe9.gpkg"))
    states = [dataset.ingest(tmp_path, remove_missing=True).plans for _ in range(2)]
    assert [(plan.name, plan.state) for [plan] in states] == [(r"caf\xe9", "added"), (r"caf\xe9", "unchanged")]
    with pytest.raises(InputError, match="no such file"):
        dataset.ingest(tmp_path / ("long" * 100))


def test_two_towns_whose_files_have_one_name_are_no_copies(read, blocks, save, tmp_path):
    north, south = save(blocks(), "zones.gpkg"), save(blocks(2, row=5), "zones.shp.zip")
    both = pack(tmp_path / "both.zip", {"zones.gpkg": north, "south.zip": south})
    with pytest.raises(InputError, match="several layers"):
        read(both)
    assert read(both, layer="zones.gpkg/zones").rows == ROWS


def test_a_description_that_lists_features_is_no_map(read, blocks, save, tmp_path):
    files = {"zones.gpkg": save(blocks()), "about.json": '{"features": ["zones", "names"]}'}
    assert read(pack(tmp_path / "download.zip", files)).rows == ROWS
