from tests.support.quick import in_order

TESTS = [
    f"tests/{file}.py::test_{number}"
    for file in ("alerts/test_reports", "alerts/farmers/test_import", "farm/test_plots", "surveys/test_sums")
    for number in (1, 2)
]


def test_the_quick_loop_starts_with_what_failed_then_what_changed_then_takes_turns():
    order = in_order(
        TESTS, failed={TESTS[7]}, changed=["alerts/farmers/importing.py", "README.md"], long={TESTS[0]}
    )
    assert [TESTS.index(name) for name in order] == [7, 2, 3, 1, 4, 6, 5, 0]
