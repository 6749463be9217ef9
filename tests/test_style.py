import re
import subprocess
import sys
import warnings
from textwrap import dedent

import matplotlib as mpl
import nbformat
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import histsim as hs
from histsim.plots import style

MATPLOTLIBRC = """
backend: TkAgg
font.size: 16
font.weight: bold
legend.fontsize: 18
xtick.labelsize: 18
axes.grid: True
figure.autolayout: True
figure.dpi: 50
figure.facecolor: black
image.lut: 16
savefig.bbox: tight
savefig.transparent: True
svg.fonttype: none
text.usetex: True
a.stale.key: 1
"""


def with_and_without_a_matplotlibrc(folder, *arguments):
    """The files that a command writes in each case, in the folder that ``{}`` stands for."""
    for name, settings in {"plain": "", "set up": MATPLOTLIBRC}.items():
        (folder / "matplotlibrc").write_text(settings)  # the current folder's outranks any other
        (out := folder / name).mkdir()
        command = [sys.executable, "-c", "from histsim.cli import main; main()"]
        subprocess.run([*command, *(a.format(out) for a in arguments)], cwd=folder, check=True)
        yield {file.relative_to(out): file.read_bytes() for file in out.rglob("*.*")}


def test_a_commands_figure_ignores_the_users_matplotlibrc(tmp_path):
    options = ["--value=wind_dir", "--by=origin", "--period=360", "--missing=0", "--plot={}/w.svg"]
    wind = str(hs.datasets.path("nyc_wind"))
    plain, set_up = with_and_without_a_matplotlibrc(tmp_path, "compare", wind, *options)
    assert len(plain) == 1 and plain == set_up


def test_a_report_ignores_it_too_even_where_a_cell_draws_for_itself(tmp_path):
    code = """
        from matplotlib.figure import Figure
        from histsim import plots
        from histsim.study import show
        (own := Figure()).add_subplot(title="Mine").plot([1, 2])
        show.figure(own, "own", "A line")
        show.figure(plots.roses({"a": [1, 2, 3]}), "rose", "A rose")
    """
    cells = [new_markdown_cell("# Mine"), new_code_cell(dedent(code))]
    (tmp_path / "notebooks").mkdir()
    nbformat.write(new_notebook(cells=cells), tmp_path / "notebooks/20-mine.ipynb")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/catalogue.toml").touch()
    command = ["reproduce", "--export", "--out={}"]
    plain, set_up = with_and_without_a_matplotlibrc(tmp_path, *command)
    assert {"own.svg", "rose.pdf", "report.html"} < {file.name for file in plain}
    assert plain == set_up


def test_drawing_leaves_the_callers_settings_as_they_were():
    plain = style.render(hs.plots.roses({"a": [1, 2, 3]}), "png")
    with mpl.rc_context({"legend.fontsize": 30, "savefig.bbox": "tight"}):
        assert style.render(hs.plots.roses({"a": [1, 2, 3]}), "png") == plain
        assert mpl.rcParams["legend.fontsize"] == 30


def test_letters_that_no_font_has_stay_text_in_an_svg(caplog):
    figure = Figure()
    figure.text(0, 0, "\U00013000 <b>")  # a hieroglyph
    with warnings.catch_warnings(action="error"):
        assert "\U00013000 &lt;b&gt;" in style.render(figure).decode()
        assert not caplog.records
        assert style.render(figure, "png").startswith(b"\x89PNG")
    assert len(caplog.records) == 1


def test_an_svg_does_not_depend_on_digits_that_it_does_not_print():
    def drawn(error):
        figure = Figure()
        for left in (0.1, 0.1 + error):
            figure.add_axes((left, 0.1, 0.8 + error, 0.8)).plot([0, 1])
        return style.render(figure)

    assert drawn(0) == drawn(1e-14)
    (defined,) = re.findall(rb'clipPath id="(\w+)"', drawn(0))
    assert set(re.findall(rb"url\(#(\w+)", drawn(0))) == {defined}
