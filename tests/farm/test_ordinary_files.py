"""Each ordinary file in ../shared/cases gives its right values or, where it is ambiguous, a question."""

import json

import pytest

from alerts.commands import farmers
from farm.commands import plots, weather
from paddyvision.commands.dataset import command as dataset
from tests.support import needs
from tests.support.imports import checked

CASES = needs.ROOT.parent / "shared" / "cases"
if not CASES.is_dir():
    needs.missing("../shared/cases is missing")
# The command, what its report calls the records, and the error allowed in each value.
KINDS = {
    "plots": (plots, "plots", {"hectares": {"rel": 0.01}, "centre": {"abs": 0.00003}}),
    "farmers": (farmers, "farmers", {}),
    "weather": (weather, "days", {"temperature": {"abs": 0.2}, "humidity": {"abs": 1}, "rain": {"abs": 0.2}}),
    "dataset": (dataset, "photos", {}),
}
ANSWERS = {"farmers/joined-plots-a.csv": ["--answer=joined_plots=each"]}


@pytest.mark.parametrize(
    "case", json.loads((CASES / "cases.json").read_text()), ids=lambda case: case["file"]
)
def test_an_ordinary_file_gives_its_right_values(case):
    (command, name, allowed), expected = KINDS[case["command"]], case["expected"]
    report = checked(command, CASES / case["file"], None, *ANSWERS.get(case["file"], []))
    assert [p for p in report["problems"] if isinstance(p, str) or p["severity"] == "error"] == []
    if name == "photos":
        assert report[name] == expected
        return
    for record, right in zip(report[name], expected, strict=True):
        record["agreed"] = record.get("consent")
        for key, value in right.items():
            assert record[key] == (pytest.approx(value, **allowed[key]) if key in allowed else value)
