"""Parameters, prose and tables inside a notebook's kernel."""

import ast
import io
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from PIL import Image

from histsim.plots import roses
from histsim.settings import SettingError, setting
from histsim.study import datasets, inputs, notices, show, table_forms


@pytest.fixture
def shown(monkeypatch, tmp_path):
    """What the kernel displays, with reference values of its own and only the embedded sets."""
    outputs = []
    for module in (notices, show):
        monkeypatch.setattr(module, "display", lambda views, **_: outputs.append(views))
    (tmp_path / "toy.toml").write_text('sets = ["iris", "wilt"]\nheader_row = -1')
    (tmp_path / "index.toml").touch()
    monkeypatch.setattr(inputs, "REFERENCES", tmp_path)
    monkeypatch.delenv("HISTSIM_DATA", raising=False)
    monkeypatch.setenv("HISTSIM_CACHE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return outputs


@pytest.mark.parametrize(
    ("given", "usual", "value"),
    [
        ("iris", [], ["iris"]),
        ("iris, glass", [], ["iris", "glass"]),
        ('["a,b.csv"]', [], ["a,b.csv"]),
        (0, [], ["0"]),
        (4, [1.5], [4.0]),
        ("[1, 2.5]", [1.0], [1.0, 2.5]),
        (np.arange(2), [5], [0, 1]),
        (range(2), [5], [0, 1]),
        (len, [], [len]),
        ("No", True, False),
        ("1e3", "", "1e3"),
        (21, "", "21"),
        ("5,6", (3, 4), (5, 6)),
        ("b,2.5", ["a", 1], ["b", 2.5]),
        ("5", None, 5),
        ("None", ast.parse("10**3", mode="eval").body, None),
        ('{"b": 2}', {"a": 1}, {"b": 2}),
    ],
)
def test_a_value_takes_the_type_of_its_reference(given, usual, value):
    assert repr(inputs.convert("name", given, usual)) == repr(value)


@pytest.mark.parametrize(
    ("given", "usual"),
    [
        (7.5, 1),
        ("nan", 1.0),
        (["a"], ""),
        (None, ""),
        ("1,2", 1),
        ("1,5", 1.0),
        (np.arange(2), 1),
        ("5,x", (3, 4)),
        ("5", {"a": 1}),
        ("5", {1}),
        (len, 1),
        ({"a": 1}, []),
    ],
)
def test_a_value_of_another_kind_is_refused(given, usual):
    with pytest.raises(ValueError, match="`name`: It takes"):
        inputs.convert("name", given, usual)


@pytest.mark.parametrize(
    ("name", "given", "items"),
    [
        ("missing", "999,-999", ["999", "-999"]),
        ("missing", "99,9", ["99,9"]),
        ("missing", "w=99,999", ["w=99,999"]),
        ("missing", '["w=99", "9"]', ["w=99", "9"]),
        ("only", "a, b", ["a, b"]),
    ],
)
def test_a_comma_that_may_belong_to_a_code_or_a_group_is_left_to_the_reader(name, given, items):
    assert inputs.convert(name, given, []) == items


def test_a_missing_set_is_a_change(shown):
    assert inputs.settle("toy", {"sets": "iris,wilt", "header_row": "-1"}) == {"sets"}
    (notice,) = shown
    assert "Missing data sets: `wilt`" in notice["text/markdown"]
    assert "Changed" not in notice["text/markdown"]


def test_the_notice_gives_the_values_as_text(shown):
    inputs.settle("toy", {"sets": "iris", "header_row": "3"})
    assert "`sets = ['iris']`, `header_row = 3`." in shown[0]["text/markdown"]
    (line,) = MarkdownIt().parseInline(notices.assignment("label", "`*a*`` <b>\n"))
    assert [part.content for part in line.children] == [r"label = '`*a*`` <b>\n'"]


@pytest.mark.parametrize(
    ("others", "words"), [({}, "missing or misspelt"), ({"Header_row": 3}, "spelt `Header_row`")]
)
def test_a_missing_parameter_is_named(shown, others, words):
    with pytest.raises(SettingError, match=f"`header_row`: It is {words}.*`header_row = -1`"):
        inputs.settle("toy", {"sets": "iris", **others})


@pytest.mark.parametrize("notebook", sorted(path.stem for path in inputs.REFERENCES.iterdir()))
def test_a_negative_number_or_a_list_of_none_is_refused_as_typed(notebook):
    usual = inputs.reference(notebook)
    for name, value in usual.items():
        number = value[0] if value and isinstance(value, list) else value
        if type(number) in (int, float) and name != "header_row":
            with pytest.raises(SettingError, match=f"`{name}`: .* but is .?-1"):
                inputs.settle(notebook, usual | {name: -1})
        if name in ("bins", "blurs", "wind_bins", "ks", "bin_counts", "equal_a"):
            with pytest.raises(SettingError, match=rf"`{name}`: .* not \[\]"):
                inputs.settle(notebook, usual | {name: []})


def test_files_are_not_taken_for_missing_sets(shown, tmp_path):
    with pytest.raises(ValueError, match="`sets`: There is no file") as error:
        inputs.settle("toy", {"sets": "wine.csv", "header_row": -1})
    assert str(tmp_path / "wine.csv") in str(error.value) and "wireless" in str(error.value)
    (tmp_path / "wine.csv").touch()
    inputs.settle("toy", {"sets": "wine.csv,wilt", "header_row": -1})
    assert "Missing data sets: `wilt`." in shown[0]["text/markdown"]
    with pytest.raises(datasets.DataUnavailableError):
        inputs.settle("toy", {"sets": "wilt", "header_row": -1})


def test_outside_a_run_the_index_reads_the_stored_results_from_any_folder(shown):
    assert not inputs.settle("index", {}) and not shown
    assert show.result_path("ledger").is_file() and not show.result_path("absent").is_file()


def test_notes_name_parameters_and_stay_text(shown):
    inputs.settle("toy", {"sets": "iris", "header_row": -1})
    show.notes([f"Column <b>: pass {setting('header_row', 3)}.", f"Pass {setting('sheet')}."])
    first, second = shown[-1]["text/plain"].splitlines()
    assert first == "Column <b>: pass header_row=3."
    assert "not a parameter" in second and "<b>" not in shown[-1]["text/html"]


def test_a_figure_is_a_small_png_of_the_same_bytes_each_time(shown):
    for _ in range(2):
        show.figure(roses(pd.DataFrame([[1, 2, 3, 4], [4, 4, 1, 0]])), "f", "Two roses")
    first, second = (b64decode(views["image/png"]) for views in shown if "image/png" in views)
    assert first == second and len(first) < 40_000
    assert Image.open(io.BytesIO(first)).convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_a_table_has_one_label_for_each_row_and_marks_its_verdicts():
    columns = pd.MultiIndex.from_tuples([("a", "x"), ("a", "verdict")])
    cells = pd.DataFrame([["<1>", "holds"]], pd.MultiIndex.from_tuples([("p", "q")]), columns)
    markup = table_forms.as_html(cells, index=True)
    assert '<th colspan="2">a</th>' in markup
    assert '<tr><th>p, q</th><td>&lt;1&gt;</td><td class="verdict" style="background' in markup


def test_a_negative_result_has_a_real_minus_sign_and_a_label_stays():
    markup = table_forms.as_html(pd.DataFrame([["-0.3", "-0.3 ± 1.0", "-1", "-a"]]), index=False)
    assert "<td>−0.3</td><td>−0.3 ± 1.0</td><td>-1</td><td>-a</td>" in markup


@pytest.mark.parametrize(
    ("changes", "subject"),
    [
        ({"sets": ["wider"], "classifier": "tree"}, {}),
        ({"classifier": "mine:Forest"}, {"methods": ["Forest"], "data": []}),
        ({"methods": [len], "sets": ["wider"]}, {"methods": ["len"], "data": ["the wider sets"]}),
        ({"file": "field/traps.csv"}, {"methods": [], "data": ["traps.csv"]}),
    ],
)
def test_a_study_is_the_users_if_a_method_or_a_file_is(monkeypatch, changes, subject):
    said = {}
    monkeypatch.setenv("HISTSIM_OUTPUT", "anywhere")
    monkeypatch.setattr(notices, "display", lambda views, metadata, raw: said.update(metadata))
    notices.announce(changes, {})
    assert said["histsim"]["subject"] == subject
