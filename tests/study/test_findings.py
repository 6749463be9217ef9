"""The check that holds a finding's numbers to the outputs that it stands under."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from histsim.runner import findings


def printed(text):
    return new_code_cell("99", outputs=[new_output("stream", text=text)])


def finding(words):
    return new_markdown_cell(words, metadata={"tags": ["finding"]})


def check(*cells):
    return list(findings.failures(new_notebook(cells=list(cells))))


def failures(words):
    table = "A over B  −4.00  1.20  2  8  0.62\nA over C  3.27  2.50  9  1  0.02"
    outputs = [
        new_output("stream", text="58 of 60 match in Table 5; 10000 rows; p 1.2e-05\n"),
        new_output("display_data", {"text/plain": f"iris 0.9625 21,500\n{table}"}),
        new_output("display_data", {"image/png": "", "text/plain": "A bar of 77"}),
        new_output("display_data", {"text/plain": "95%"}, metadata={"histsim": {"kind": "key"}}),
    ]
    code = new_code_cell("99", outputs=outputs)
    return check(code, new_markdown_cell("Untagged, 12345."), finding(words))


@pytest.mark.parametrize(
    "words",
    [
        "58 of the 60 match, or 58–60, or 58-60.",
        "It scores 0.96, or 0.963, with p = 0.00001, on 10,000 and 21500 rows.",
        "It gains −4.0 ± 1.2 (p = .62), wins 2 and loses 8.",
        "It loses 4.0, or costs 4 points. It trails B by 4 ± 1, and leads C by 3.3 ± 2.5.",
        "See Table 7, Figures 14 to 19, Tables 7, 8 and 9, Section\n7.1 and equation (8).",
        "See [C4.5](07-cuts-tables.ipynb#Table-7:-on-9-sets).",
    ],
)
def test_numbers_that_are_shown_or_only_name_a_place_pass(words):
    assert failures(words) == []


@pytest.mark.parametrize(
    ("words", "number"),
    [
        ("59 of the 60 match.", "59 of the 60"),
        ("60 of the 60 match.", "60 of the 60"),
        ("9 of 60 match.", "9 of 60"),
        ("It scores 0.97.", "0.97"),
        ("It scores 0.960.", "0.960"),
        ("It gains −58.", "−58"),
        ("It gains 4.0.", "4.0"),
        ("It trails by 3.3.", "3.3"),
        ("It gains 3.3 ± 1.2.", "3.3 ± 1.2"),
        ("It gains 3.3 (p = .001).", ".001"),
        ("In Table 3, 57 match.", "57"),
        ("[All 61](a.ipynb#b) match.", "61"),
        ("The bar is 77 high.", "77"),
        ("The code says 99.", "99"),
        ("The key says 95.", "95"),
        ("There are 5.", "5"),
    ],
)
def test_any_other_number_is_named(words, number):
    (failure,) = failures(words)
    assert f"the {number} of the finding" in failure


def test_a_finding_sees_only_the_outputs_since_the_last_heading_or_finding():
    assert check(printed("1"), printed("2"), finding("1 and 2"), printed(""), finding("1")) == []
    assert len(check(printed("1"), finding("1"), printed("2"), finding("1 and 2"))) == 1
    assert len(check(printed("1"), new_markdown_cell("## Next"), printed("2"), finding("1"))) == 1


def test_each_paragraph_and_item_is_marked_once_however_it_was_edited():
    plain = "**Finding:** a\nb.@\n\n- c@\n  - d@\n- e\n  f@\n\n$$\nx\n$$\n\n| g |\n|---|\n\n> h@"
    marked = plain.replace("@", f" {findings.MARK}")
    plain = plain.replace("@", "")
    assert findings.marked(plain) == findings.marked(marked) == marked
    assert findings.unmarked(marked) == plain
    rewrapped = findings.MARK.replace(" ", "\n", 1)
    assert findings.marked(f"One. {rewrapped} Two.") == f"One. Two. {findings.MARK}"
