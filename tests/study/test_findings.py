"""The check that holds a finding's numbers to its notebook's outputs."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from histsim.runner import findings


def failures(finding):
    outputs = [
        new_output("stream", text="58 of 60 match; gain -3.27; 10000 rows; p 1.2e-05\n"),
        new_output("display_data", {"text/plain": "iris 0.9625 21,500"}),
        new_output("display_data", {"image/png": "", "text/plain": "A bar of 77"}),
    ]
    cells = [new_code_cell("99", outputs=outputs), new_markdown_cell("Untagged, 12345.")]
    cells.append(new_markdown_cell(finding, metadata={"tags": ["finding"]}))
    return list(findings.failures(new_notebook(cells=cells)))


@pytest.mark.parametrize(
    "finding",
    [
        "58 of the 60 match, or 58–60, or 58-60.",
        "It scores 0.96, or 0.963, with p = 0.00001.",
        "It loses 3.3 points (−3.27) on 10,000 and 21500 rows.",
        "See Table 7, Figures 14 to 19, Tables 7, 8 and 9, Section\n7.1 and equation (8).",
        "See [C4.5](07-cuts-tables.ipynb#Table-7:-on-9-sets).",
    ],
)
def test_numbers_that_are_shown_or_only_name_a_place_pass(finding):
    assert failures(finding) == []


@pytest.mark.parametrize(
    ("finding", "number"),
    [
        ("59 of the 60 match.", "59"),
        ("It scores 0.97.", "0.97"),
        ("It scores 0.960.", "0.960"),
        ("It gains −58.", "−58"),
        ("It gains +3.27.", "+3.27"),
        ("In Table 3, 57 match.", "57"),
        ("[All 61](a.ipynb#b) match.", "61"),
        ("The bar is 77 high.", "77"),
        ("The code says 99.", "99"),
    ],
)
def test_any_other_number_is_named(finding, number):
    (failure,) = failures(finding)
    assert f"the {number} of" in failure
