import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from farm.land.locating import plot_at, plots_near
from farm.land.plots import OUTLINE_FIELDS
from farm.models.changes import ChangedPlot
from farm.models.imports import Import
from farm.models.land import Field, Plot
from tests.support.imports import Preview
from tests.support.outbox import make_farmer
from tests.support.plotfiles import TWO_PARTS_AND_A_HOLE, geojson, square
from tests.support.world import logged_in, make_plot

PLOTS = "/c/dong-tam/plots/"


@pytest.fixture
def visitor(manager):
    client = logged_in(manager)
    client.member = manager
    return client


def upload(visitor, content, name="plots.geojson"):
    return Preview(visitor.member, "plots", content, name)


def bring_in(visitor, content, name="plots.geojson", **options):
    """Saves with what the preview offers, but for `options`."""
    return upload(visitor, content, name).choose(options).save()


def draw(visitor, code, shape, path="new/"):
    data = {"code": code, "field": Field.objects.get().pk, "outline": json.dumps(shape)}
    return visitor.post(PLOTS + path, data, follow=True).text


def test_a_reimport_updates_plots_and_leaves_them_in_their_field(visitor):
    bring_in(visitor, geojson({"Đầm 1": square(), "B": square(1)}), field_name="North")
    before = Plot.objects.get(code="Đầm 1")

    page = bring_in(
        visitor, geojson({"đầm 1": square(size=0.0012), "B": square(1), "C": square(2)}), field_name="South"
    )

    assert {outcome: count for outcome, _, count in page.shown["counts"]} == {
        "Changed": 1,
        "Unchanged": 1,
        "New": 1,
    }
    after = Plot.objects.get(pk=before.pk)
    assert after.hectares == pytest.approx(before.hectares * 1.44, rel=1e-4)
    assert after.updated_at > before.updated_at
    assert dict(Plot.objects.values_list("code", "field__name")) == {
        "Đầm 1": "North",
        "B": "North",
        "C": "South",
    }


def test_one_bad_outline_saves_nothing(visitor):
    assert "Nothing can be saved" in bring_in(visitor, geojson({"A": square(), "B": None})).text
    assert not Plot.objects.exists()
    assert not Field.objects.exists()


def test_another_files_plot_1_does_not_silently_replace_the_saved_one(visitor):
    bring_in(visitor, geojson({"1": square()}))
    elsewhere = geojson({"1": square(5)})

    assert "lie somewhere else" in bring_in(visitor, elsewhere).text
    bring_in(visitor, elsewhere, name_prefix="S-")
    assert dict(Plot.objects.values_list("code", "longitude")) == {"1": 105.7005, "S-1": 105.7105}

    bring_in(visitor, geojson({"1": square(9)}), moves="move")
    assert Plot.objects.get(code="1").longitude == 105.7185


def test_the_preview_warns_of_overlap_with_a_saved_plot(visitor):
    bring_in(visitor, geojson({"A": square()}))
    assert "B overlaps the saved plot A." in upload(visitor, geojson({"B": square(0.2)})).text


def test_an_unreadable_upload_names_its_cause_and_is_not_kept(visitor):
    page = visitor.post(f"{PLOTS}import/", {"file": SimpleUploadedFile("a.kml", b"<kml>")})
    assert "not valid KML" in page.text
    assert not Import.objects.exists()


def test_a_prefix_typed_just_before_save_is_shown_and_not_saved(visitor):
    bring_in(visitor, geojson({"1": square()}))
    page = upload(visitor, geojson({"1": square(size=0.0011)})).save(name_prefix="N-")
    assert "N-1 overlaps the saved plot 1." in page.text
    assert list(Plot.objects.values_list("code", flat=True)) == ["1"]


def test_undoing_restores_outlines_and_removes_only_the_plots_that_are_not_in_use(visitor, manager):
    bring_in(visitor, geojson({"A": square()}), field_name="North")
    before = Plot.objects.values(*OUTLINE_FIELDS).get()
    page = bring_in(
        visitor, geojson({"A": square(size=0.0012), "B": square(2), "C": square(3)}), field_name="South"
    )
    make_farmer(Plot.objects.get(code="C"))
    page.undo()
    assert list(Plot.objects.values_list("code", flat=True)) == ["A", "C"]
    assert Plot.objects.values(*OUTLINE_FIELDS).get(code="A") == before


def test_columns_give_the_field_and_the_hamlet(visitor):
    feature = {
        "type": "Feature",
        "geometry": square(),
        "properties": {"Thôn": "Đông", "XuDong": "Trũng", "MaThua": 7},
    }
    bring_in(visitor, json.dumps(feature))
    assert Plot.objects.values_list("code", "field__name", "hamlet__name").get() == ("7", "Trũng", "Đông")


@pytest.mark.parametrize("extension", ["geojson", "kml", "csv"])
def test_an_export_imports_again_without_change(visitor, extension):
    bring_in(
        visitor, geojson({"Ruộng <1> & 2": TWO_PARTS_AND_A_HOLE, "B": square(4)}), field_name="Đồng Trên"
    )
    exported = visitor.get(f"{PLOTS}export/", {"format": extension}).getvalue()
    assert "The file changes nothing." in upload(visitor, exported, f"again.{extension}").text


def test_a_plots_name_is_no_formula_in_the_csv(visitor):
    bring_in(visitor, geojson({"=1+1": square()}), field_name="Đồng")
    exported = visitor.get(f"{PLOTS}export/", {"format": "csv"}).getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(exported))
    assert (row["name"], row["field"], row["longitude"]) == ("'=1+1", "Đồng", "105.7005")


def test_drawing_refuses_a_taken_code_or_no_outline_and_warns_of_overlap(visitor, plot):
    assert "has this code" in draw(visitor, "a1", square(3))
    assert "Draw the plot&#x27;s outline" in draw(visitor, "B", None)
    assert "at least three corners" in draw(visitor, "B", {"type": "Polygon", "coordinates": [[[1, 2]]]})
    assert Plot.objects.count() == 1
    assert "B overlaps A1." in draw(visitor, "B", square())


def test_a_plot_cannot_be_put_in_another_cooperatives_field(visitor, plot, other_coop):
    theirs = Field.objects.create(cooperative=other_coop, name="Theirs")
    visitor.post(f"{PLOTS}new/", {"code": "B", "field": theirs.pk, "outline": json.dumps(square(3))})
    assert Plot.objects.count() == 1


def test_an_archived_plot_leaves_lists_and_exports_until_it_is_restored(visitor, plot):
    visitor.post(f"{PLOTS}{plot.pk}/archive/")
    assert ChangedPlot.objects.filter(plot=plot).exists()
    assert list(visitor.get(PLOTS).context["page"]) == []
    assert list(visitor.get(PLOTS, {"archived": "on"}).context["page"]) == [plot]
    assert json.loads(visitor.get(f"{PLOTS}export/").getvalue())["features"] == []
    assert plot_at(plot.cooperative, lon=plot.longitude, lat=plot.latitude) is None

    visitor.post(f"{PLOTS}{plot.pk}/archive/", {"restore": ""})
    assert list(visitor.get(PLOTS).context["page"]) == [plot]


def test_only_an_empty_field_can_be_deleted(visitor, plot, coop):
    for field in (plot.field, Field.objects.create(cooperative=coop, name="Empty")):
        visitor.post(f"/c/dong-tam/fields/{field.pk}/delete/")
    assert list(Field.objects.all()) == [plot.field]


@pytest.mark.parametrize(
    ("lon", "lat", "code"),
    [
        (105.7001, 20.9001, "Ring"),
        (105.7029, 20.9009, "Ring"),  # its second part
        (105.70045, 20.90045, "Island"),  # in its hole
        (105.7032, 20.9005, "Ring"),  # 21 m outside
        (105.7033, 20.9005, None),  # 31 m outside
        (float("nan"), 20.9, None),
    ],
)
def test_a_position_finds_its_plot(visitor, coop, lon, lat, code):
    island = {"type": "Polygon", "coordinates": TWO_PARTS_AND_A_HOLE["coordinates"][0][1:]}
    bring_in(visitor, geojson({"Ring": TWO_PARTS_AND_A_HOLE, "Island": island}))
    assert getattr(plot_at(coop, lon=lon, lat=lat), "code", None) == code


def test_neighbours_are_measured_edge_to_edge_nearest_first(visitor):
    bring_in(visitor, geojson({"A": square(), "B": square(2), "C": square(1), "D": square(3)}))
    assert [plot.code for plot in plots_near(Plot.objects.get(code="A"), 320)] == ["C", "B"]


@pytest.mark.parametrize(
    ("typed", "found"), [("đ1", True), ("Đ1", True), ("ồng", True), ("d1", False), ("%", False)]
)
def test_a_search_ignores_the_case_of_any_letter(manager, coop, typed, found):
    make_plot(coop, "ĐỒNG-Đ1")
    assert ("ĐỒNG-Đ1" in logged_in(manager).get("/c/dong-tam/plots/", {"q": typed}).text) == found
    assert Plot.objects.filter(code__iexact="đồng-đ1").exists()
