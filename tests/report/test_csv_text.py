import csv

import pytest

from kafka_headroom.report.csv_text import csv_lines


def cells(*row):
    return list(csv.reader(csv_lines(["name"], [row])))[1]


@pytest.mark.parametrize(
    "name", ["=1+1", " +x", "-orders", "@sum", "007", "1e5", "1.10", "2024-01-02", "sept2", "TRUE", "'a"]
)
def test_what_a_spreadsheet_would_run_or_convert_is_marked_as_text(name):
    assert cells(name) == [f"'{name}"]


@pytest.mark.parametrize("name", ["orders", 'a,"b"', "3d-models", "marketing-1", "e", "zürich", "2026-01-02T03:04:05Z"])
def test_other_text_is_left_alone(name):
    assert cells(name) == [name]


def test_a_name_cannot_start_a_cell_or_a_line_of_its_own():
    assert cells("a;=1", "b\n=2", "\t=3") == ["a;'=1", "b\\n=2", "\\t=3"]


def test_numbers_stay_numbers_and_unknown_is_empty():
    assert list(csv_lines(["a", "b", "c"], [(-5, 0.5, None)])) == ["a,b,c\n", "-5,0.5,\n"]
