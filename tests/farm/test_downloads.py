import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import translation

from surveys.treatments import record_treatment
from surveys.views import treatments
from tests.support.world import logged_in, make_plot, without_scope


@pytest.mark.parametrize(
    "path",
    ["reports/report.pdf", "reports/report.xlsx", "reports/report.csv?table=plots", "treatments/record.csv"],
)
def test_a_download_starts_before_its_rows_are_read(manager, plot, path):
    pieces = iter(logged_in(manager).get(f"/c/dong-tam/{path}"))
    with CaptureQueriesContext(connection) as queries:
        assert next(pieces)
        assert len(queries) == 0
        assert without_scope(b"".join, pieces)
        assert len(queries) > 0


def test_the_rest_is_written_in_the_askers_language_and_in_order(manager, coop, monkeypatch):
    monkeypatch.setattr(treatments, "RECORD_BATCH", 2)
    plots = [make_plot(coop, code) for code in ("C", "A", "E", "B", "D")]
    record_treatment(manager, plots, "leaf_blast", coop.today(), product="X")
    answer = logged_in(manager).get("/c/dong-tam/treatments/record.csv", headers={"Accept-Language": "vi"})
    with translation.override("en"):
        lines = without_scope(answer.getvalue).decode("utf-8-sig").splitlines()
    assert [line.partition(",")[0] for line in lines] == ["Thửa", *"ABCDE"]
