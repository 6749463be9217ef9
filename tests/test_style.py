import re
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


def test_an_svg_does_not_depend_on_digits_that_it_does_not_print():
    def drawn(error):
        figure = Figure()
        for left in (0.1, 0.1 + error):
            figure.add_axes((left, 0.1, 0.8 + error, 0.8)).plot([0, 1])
        return style.render(figure)

    assert drawn(0) == drawn(1e-14)
    (defined,) = re.findall(rb'clipPath id="(\w+)"', drawn(0))
    assert set(re.findall(rb"url\(#(\w+)", drawn(0))) == {defined}
