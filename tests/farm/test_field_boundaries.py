"""Boundaries as they come from a walk, a survey form or the land office."""

import json

import numpy as np
import pyproj
import pytest

from farm.commands import plots
from tests.support.imports import as_csv, checked, workbook
from tests.support.plotfiles import geojson, shapefile, square, zipped

HECTARES = 1.1519
CORNERS = square()["coordinates"][0]


@pytest.fixture
def check(tmp_path):
    def run(name, content, *answers):
        report = checked(plots, tmp_path / name, content, *(f"--answer={answer}" for answer in answers))
        said = " ".join(problem["message"] for problem in report["problems"])
        return report | {"names": [plot["name"] for plot in report["plots"]], "said": said}

    return run


def walk(steps=80):
    """Around the square, 20 steps a side, wandering by half a metre. Beyond 80 it passes its start."""
    along = np.arange(steps) / 20 % 4
    fixes = np.column_stack([np.interp(along, range(5), axis) for axis in zip(*CORNERS, strict=True)])
    return (fixes + np.random.default_rng(1).normal(0, 0.000005, fixes.shape)).tolist()


def kml(*placemarks):
    marks = "".join(f"<Placemark>{mark}</Placemark>" for mark in placemarks)
    return f'<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="gx"><Document>{marks}</Document></kml>'


def line(corners):
    return f"<LineString><coordinates>{' '.join(f'{x},{y},0' for x, y in corners)}</coordinates></LineString>"


def polygon(corners):
    ring = line(corners).replace("LineString", "LinearRing")
    return f"<Polygon><outerBoundaryIs>{ring}</outerBoundaryIs></Polygon>"


def gpx(*segments):
    points = (
        "".join(f'<trkpt lat="{y}" lon="{x}"><ele>3</ele></trkpt>' for x, y in part) for part in segments
    )
    track = "".join(f"<trkseg>{part}</trkseg>" for part in points)
    return f'<?xml version="1.0"?>\n<gpx version="1.1"><trk><name>Đầm 1</name>{track}</trk></gpx>'


def geoshape(corners):
    return ";".join(f"{y} {x} 0.0 4.5" for x, y in corners)


TRACK = "<gx:coord/>" + "".join(f"<when/><gx:coord>{x} {y} 5</gx:coord>" for x, y in walk())
TABLE = "<table><tr><td>LUC</td></tr><tr><td><table><tr>\n<td>MaThua</td>\n<td>Đầm {}</td></tr></table>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.gpx", gpx(walk())),
        ("paused.gpx", gpx(walk()[:30], walk()[30:])),
        ("past.gpx", gpx(walk(92))),
        ("a.kml", kml(f"<name>Đầm 1</name><gx:MultiTrack><gx:Track>{TRACK}</gx:Track></gx:MultiTrack>")),
        ("line.kml", kml(f"<name>Đầm 1</name>{line(CORNERS)}")),
        ("past.geojson", geojson({"Đầm 1": {"type": "Polygon", "coordinates": [[*walk(86), walk()[0]]]}})),
        ("kobo.geojson", json.dumps([json.loads(geojson({"Đầm 1": square()}))])),
        ("odk.csv", f"SubmitterName,plot-ma_thua,vien\nTổ 1,Đầm 1,{geoshape(CORNERS)}\n"),
        (
            "trace.csv",
            as_csv([["start", "Tên thửa", "Ranh"], ["2026-03-01", "Đầm 1", geoshape(walk())]], ";"),
        ),
        ("kobo.xlsx", workbook([["Mã thửa", "Ranh", "_id"], ["Đầm 1", geoshape(CORNERS), 7]])),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_each_way_of_recording_a_plot_gives_the_same_plot(check, name, content):
    (plot,) = check(name, content)["plots"]
    assert (plot["name"], plot["hectares"]) == ("Đầm 1", pytest.approx(HECTARES, rel=0.01))
    assert plot["centre"] == pytest.approx([105.7005, 20.9005], abs=0.00002)


def test_a_walk_that_stops_half_way_is_no_plot(check):
    assert "does not close" in check("a.gpx", gpx(walk(55)))["said"]


def test_a_line_around_drawn_plots_is_left_out_but_one_beside_them_is_a_plot(check):
    beside, around = square(3)["coordinates"][0], square(size=0.002)["coordinates"][0]
    marks = (
        f"<name>A</name>{polygon(CORNERS)}",
        f"<name>B</name>{line(beside)}",
        f"<name>Dyke</name>{line(around)}",
    )
    report = check("a.kml", kml(*marks))
    assert (report["names"], report["said"][:16]) == (["A", "B"], "Dyke is left out")


@pytest.mark.parametrize("description", [TABLE, "Chủ hộ: Lan<br>Mã thửa: Đầm {}"])
def test_names_are_found_in_a_kml_description(check, description):
    marks = (
        f"<name>LUC</name><description><![CDATA[{description.format(n)}]]></description>"
        + polygon(square(n)["coordinates"][0])
        for n in (1, 2)
    )
    assert check("a.kml", kml(*marks))["names"] == ["Đầm 1", "Đầm 2"]


@pytest.mark.parametrize(("second", "names"), [("12", ["7-12", "8-12"]), ("13", ["12", "13"])])
@pytest.mark.parametrize("sheet", ["SHBANDO", "SOHIEUTOBD"])
def test_parcel_numbers_that_repeat_take_their_map_sheet(check, tmp_path, second, names, sheet):
    rows = [
        {sheet: "7", "SHTHUA": "12", "TENCHU": "Lan"},
        {sheet: "8", "SHTHUA": second, "TENCHU": "An"},
    ]
    assert check("a.zip", zipped(shapefile(tmp_path, rows)))["names"] == names


def test_utf_8_survives_a_table_that_claims_the_systems_code_page(check, tmp_path):
    files = shapefile(tmp_path, [{"ten": "Cửa Đình"}])
    del files["thua.cpg"]
    files["thua.dbf"] = files["thua.dbf"][:29] + b"\x57" + files["thua.dbf"][30:]
    report = check("a.zip", zipped(files | {"ban do.dwg": b"x"}))
    assert (report["names"], report["notes"]) == (
        ["Cửa Đình"],
        ["Files in the zip that are not read: ban do.dwg."],
    )


def test_vn_2000_without_its_shift_lands_in_its_true_place_or_is_asked_about(check, tmp_path):
    files = shapefile(tmp_path, [{"ten": "A"}], crs="EPSG:9209")  # a province's zone
    right = check("a.zip", zipped(files))
    unshifted = pyproj.CRS("+proj=tmerc +lon_0=105.5 +k=0.9999 +x_0=500000 +datum=WGS84").to_wkt("WKT1_ESRI")

    def with_system(name, *answers):
        return check(
            "a.zip", zipped(files | {"thua.prj": unshifted.replace("unknown", name, 1).encode()}), *answers
        )

    assert right["problems"] == []
    named = with_system("VN2000_105_30")
    assert (named["plots"], "that of VN-2000 is used" in named["said"]) == (right["plots"], True)
    assert "--answer datum=" in with_system("Local")["said"]
    stated = with_system("Local", "datum=stated")["plots"][0]["centre"]
    assert pyproj.Geod(ellps="WGS84").inv(*stated, *right["plots"][0]["centre"])[2] == pytest.approx(
        225, abs=5
    )
