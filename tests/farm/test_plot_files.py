"""`paddywatch plots check`. No test here may touch the database."""

import json
import sqlite3
import unicodedata
from contextlib import closing

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from farm.commands import plots
from farm.land.geometry import BadOutline, from_geojson, outline
from tests.support import needs
from tests.support.plotfiles import (
    TWO_PARTS_AND_A_HOLE,
    geojson,
    ring,
    shapefile,
    square,
    write_with_gdal,
    zipped,
)

# A thousandth of a degree each way at 20.9° N is 104.04 m by 110.72 m on WGS 84.
SQUARE_HECTARES = 1.1519
BOW_TIE = {
    "type": "Polygon",
    "coordinates": [[[105.7, 20.9], [105.701, 20.901], [105.701, 20.9], [105.7, 20.902]]],
}
POINT = {"type": "Point", "coordinates": [105.7, 20.9]}
ROWS = [{"Tên thửa": "Ruộng Bà Hoa"}, {"Tên thửa": "Đầm Sen"}]


@pytest.fixture
def check(tmp_path):
    def run(name, content=None, *options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content)
        result = CliRunner().invoke(plots, ["check", str(path), "--json", *options], catch_exceptions=False)
        answer = json.loads(result.stdout)
        for severity in ("error", "warning"):
            answer[severity] = " ".join(p["message"] for p in answer["problems"] if p["severity"] == severity)
        assert result.exit_code == bool(answer["error"])
        return answer | {"names": [plot["name"] for plot in answer["plots"]]}

    return run


def placemark(name, corners):
    coordinates = "\n".join(f"{lon}, {lat},12.5" for lon, lat in corners)
    return (
        f"<Placemark><name>{name}</name><Polygon><outerBoundaryIs><LinearRing><coordinates>{coordinates}"
        "</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>"
    )


def kml(body):
    return f'<kml xmlns="http://earth.google.com/kml/2.1"><Document>{body}</Document></kml>'.encode()


def test_areas_are_geodesic_whichever_way_the_outline_runs(check):
    backwards = {"type": "Polygon", "coordinates": [square(1)["coordinates"][0][::-1]]}
    answer = check("a.geojson", geojson({"A": square(), "B": backwards}))
    assert [plot["hectares"] for plot in answer["plots"]] == pytest.approx([SQUARE_HECTARES] * 2, rel=2e-4)
    assert answer["plots"][0]["centre"] == [105.7005, 20.9005]
    assert answer["problems"] == []


def test_parts_add_to_the_area_and_holes_take_from_it(check):
    (plot,) = check("a.geojson", geojson({"A": TWO_PARTS_AND_A_HOLE}))["plots"]
    assert plot["hectares"] == pytest.approx(1.75 * SQUARE_HECTARES, rel=2e-4)
    assert from_geojson(TWO_PARTS_AND_A_HOLE).contains(from_geojson({**POINT, "coordinates": plot["centre"]}))


@pytest.mark.parametrize("name", ["a.kml", "A.KMZ"])
def test_kml_gives_nested_folders_heights_and_accents_and_names_its_pins(check, name):
    pin = "<Placemark><name>Pump</name><Point><coordinates>105.7,20.9</coordinates></Point></Placemark>"
    inner = placemark(unicodedata.normalize("NFD", "Đầm Sen"), square(1)["coordinates"][0][:-1])
    content = kml(
        f"<Folder>{placemark('Ruộng 1', square()['coordinates'][0])}<Folder>{inner}{pin}</Folder></Folder>"
    )
    answer = check(name, zipped({"doc.kml": content}) if name.endswith("Z") else content)
    assert answer["names"] == ["Ruộng 1", "Đầm Sen"]
    assert answer["plots"][1]["hectares"] == pytest.approx(SQUARE_HECTARES, rel=2e-4)
    assert "Pump is left out" in answer["warning"]


def test_kml_folders_tell_repeated_names_apart(check):
    folders = [
        f"<Folder><name>{name}</name>{placemark('1', square(n)['coordinates'][0])}</Folder>"
        for n, name in enumerate(["North", "South"])
    ]
    assert check("a.kml", kml("".join(folders)))["names"] == ["North 1", "South 1"]


def test_a_shapefile_zipped_on_a_mac_with_no_cpg_keeps_its_accents(check, tmp_path):
    files = shapefile(tmp_path, [{"ten": "Ruộng Bà Hoa"}])
    del files["thua.cpg"]
    files = {f"Lô/{name.upper()}": content for name, content in files.items()}
    answer = check("a.zip", zipped(files | {"__MACOSX/Lô/._THUA.SHP": b"junk"}))
    assert (answer["names"], answer["problems"]) == (["Ruộng Bà Hoa"], [])
    assert answer["plots"][0]["hectares"] == pytest.approx(1.0007, abs=1e-4)  # UTM shrinks by 0.99967 here


@pytest.mark.parametrize("code_page", [b"65001", b"", b"System", b"UTF-8\r\n"])
def test_a_shapefile_in_utf_8_keeps_its_accents_however_its_cpg_is_written(check, tmp_path, code_page):
    files = shapefile(tmp_path, [{"ten": "Ruộng Bà Hoa"}]) | {"thua.cpg": code_page}
    assert check("a.zip", zipped(files))["names"] == ["Ruộng Bà Hoa"]


@pytest.mark.parametrize("code_page", [b"1258", b"ANSI 1258", b"windows-1258"])
def test_a_shapefile_in_the_windows_code_page_keeps_its_accents(check, tmp_path, code_page):
    files = shapefile(tmp_path, [{"ten": "??????"}])
    files["thua.dbf"] = files["thua.dbf"].replace(b"??????", "Đươ\u0300ng".encode("cp1258"))
    assert check("a.zip", zipped(files | {"thua.cpg": code_page}))["names"] == ["Đường"]


def test_a_shapefile_with_no_cpg_may_name_its_code_page_in_its_dbf(check, tmp_path):
    files = shapefile(tmp_path, [{"ten": "????"}])
    del files["thua.cpg"]
    table = files["thua.dbf"].replace(b"????", "Cœur".encode("cp1252"))
    files["thua.dbf"] = table[:29] + b"\x03" + table[30:]
    assert check("a.zip", zipped(files))["names"] == ["Cœur"]


def test_a_coordinate_system_may_be_named_in_the_windows_code_page(check, tmp_path):
    files = shapefile(tmp_path, [{"ten": "A"}], crs="EPSG:3405")
    clean = check("a.zip", zipped(files))
    files["thua.prj"] = files["thua.prj"].replace(b"VN_2000_UTM", "Hà_Đông".encode("cp1258"))
    assert check("a.zip", zipped(files)) == clean


def test_kml_from_arcgis_may_use_a_schema_prefix_that_it_never_declares(check):
    document = '<Document xsi:schemaLocation="http://www.opengis.net/kml/2.2 kml22.xsd">'
    content = kml(f"{document}{placemark('A', square()['coordinates'][0])}</Document>")
    assert check("a.kml", content)["names"] == ["A"]


def test_vn_2000_is_shifted_from_its_own_datum(check, tmp_path):
    write_with_gdal(tmp_path / "utm.gpkg", ROWS)
    utm = check("utm.gpkg")
    vn2000 = check("a.zip", zipped(shapefile(tmp_path, [{"ten": "A"}], crs="EPSG:3405")))
    assert utm["names"] == ["Ruộng Bà Hoa", "Đầm Sen"]
    (lon, lat), (utm_lon, utm_lat) = vn2000["plots"][0]["centre"], utm["plots"][0]["centre"]
    # The same grid numbers lie about 195 m further east and 110 m further south on VN-2000.
    assert ((lon - utm_lon) * 104_040, (lat - utm_lat) * 110_720) == pytest.approx((195, -110), abs=8)


def test_an_unknown_datum_is_warned_of(check, tmp_path):
    files = shapefile(tmp_path, [{"ten": "A"}], crs="+proj=utm +zone=48 +ellps=krass")
    assert "datum" in check("a.zip", zipped(files))["warning"]


def test_geojson_may_name_its_coordinate_system(check):
    shapes = {"A": {"type": "Polygon", "coordinates": [ring(572_800, 2_311_300, 100)]}}
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32648"}}
    assert check("a.json", geojson(shapes, crs=crs))["plots"][0]["centre"] == pytest.approx(
        [105.7, 20.9], abs=0.002
    )
    assert "coordinate system" in check("a.json", geojson(shapes))["error"]


@pytest.mark.parametrize("part", [".prj", ".shx", ".dbf"])
def test_a_missing_part_of_a_shapefile_is_named(check, tmp_path, part):
    files = shapefile(tmp_path, [{"ten": "A"}])
    del files[f"thua{part}"]
    assert f"no {part} file" in check("a.zip", zipped(files))["error"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "a.geojson",
            geojson({"A": square(1), "B": BOW_TIE}),
            "B: The outline crosses itself at latitude 20.9",
        ),
        ("a.geojson", geojson({"A": POINT}), "A: This is a point"),
        (
            "a.geojson",
            geojson({"A": {"type": "LineString", "coordinates": ring(105, 20, 0.01)[:4]}}),
            "a line",
        ),
        ("a.geojson", geojson({"A": {"type": "Polygon", "coordinates": [ring(20, 105, 0.01)]}}), "swapped"),
        ("a.geojson", geojson({"A": None}), "A: The outline is missing"),
        ("a.geojson", geojson({"a": square(), "A": square(1)}), "2 plots have the same name"),
        ("a.geojson", geojson({"A": square(), "": square(1)}), "Shape 2: It has no name"),
        ("a.geojson", geojson({"A": square(size=1)}), "at most 10000"),
        ("a.geojson", geojson({}), "no shapes"),
        ("a.geojson", b"[" * 100_000, "not valid GeoJSON"),
        ("a.geojson", b"", "empty"),
        ("a.kml", b'<!DOCTYPE k [<!ENTITY a "b">]><kml>&a;</kml>', "not valid KML"),
        ("a.shp", b"x", "in one zip"),
        ("a.pdf", b"x", "Plots are read from"),
        ("a.zip", b"x", "damaged"),
        ("a.zip", zipped({"a.kml": kml("")})[10:], "damaged"),
        ("a.zip", zipped({"a.txt": b"x"}), "holds no shapefile"),
        ("a.gpkg", b"SQLite format 3\0 and no more", "not a GeoPackage"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(check, name, content, cause):
    assert cause in check(name, content)["error"]


def test_a_zip_that_unpacks_too_far_is_refused(check):
    assert "larger than 60 MB" in check("a.kmz", zipped({"doc.kml": bytes(61 * 2**20)}))["error"]


@pytest.mark.parametrize("name", ["a.geojson", "a.kml", "a.gpkg", "a.zip"])
def test_a_vrt_under_another_name_opens_nothing(check, tmp_path, name):
    (tmp_path / "private.geojson").write_bytes(geojson({"Private": square()}))
    vrt = (
        f'<OGRVRTDataSource><OGRVRTLayer name="private"><SrcDataSource>{tmp_path}/private.geojson'
        "</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>"
    ).encode()
    answer = check(
        name, zipped(shapefile(tmp_path, [{"ten": "A"}]) | {"thua.shp": vrt}) if name == "a.zip" else vrt
    )
    assert answer["plots"] == []
    assert " not " in answer["error"]


def test_a_geopackage_view_is_not_run(check, tmp_path):
    write_with_gdal(tmp_path / "a.gpkg", ROWS, layer="plots")
    with closing(sqlite3.connect(tmp_path / "a.gpkg")) as database:
        database.executescript(
            "ALTER TABLE plots RENAME TO hidden; CREATE VIEW plots AS SELECT * FROM hidden"
        )
    assert "view" in check("a.gpkg")["error"]


def test_overlaps_are_warned_of_but_slivers_are_not(check):
    answer = check("a.geojson", geojson({"A": square(), "B": square(0.25), "C": square(0.745)}))
    assert (answer["warning"], answer["error"]) == ("A overlaps B.", "")


def test_the_name_column_can_be_chosen(check, tmp_path):
    write_with_gdal(tmp_path / "a.gpkg", [{"name": "A", "owner": "Hoa"}])
    assert check("a.gpkg", None, "--name-column", "owner")["names"] == ["Hoa"]
    assert "name, owner" in check("a.gpkg", None, "--name-column", "farmer")["error"]


def test_real_fields_read_the_same_from_utm_and_from_geojson(check):
    folder = needs.shared_data("plots")
    utm, degrees = check(folder / "1_vietnam_areas.gpkg"), check(folder / "ai4sf_1_vietnam_areas.geojson")
    for answer in (utm, degrees):
        assert (len(answer["plots"]), answer["error"]) == (100, "")
        assert sum(plot["hectares"] for plot in answer["plots"]) == pytest.approx(52.90, abs=0.01)


numbers = st.floats(105.7, 105.701) | st.sampled_from([20.9, 20.901, float("nan"), 1e300, None, "x"])
corners = st.tuples(st.floats(105.7, 105.701), st.floats(20.9, 20.901)) | st.lists(numbers, max_size=3)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(corners, max_size=7), max_size=2))
def test_any_polygon_is_either_refused_or_stored_valid(rings):
    try:
        checked = outline(from_geojson({"type": "Polygon", "coordinates": rings}))
    except BadOutline:
        return
    assert from_geojson(checked.geojson).is_valid
    assert checked.hectares > 0
