import warnings

from matplotlib.figure import Figure

from histsim.plots import style


def test_letters_that_no_font_has_stay_text_in_an_svg(caplog):
    figure = Figure()
    figure.text(0, 0, "\U00013000 <b>")  # a hieroglyph
    with warnings.catch_warnings(action="error"):
        assert "\U00013000 &lt;b&gt;" in style.render(figure).decode()
        assert not caplog.records
        assert style.render(figure, "png").startswith(b"\x89PNG")
    assert len(caplog.records) == 1
