"""The cuts paper's Figures 1 to 6, on our own inputs, and the drawings of the worked example."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from histsim.cuts.fixed_points import fixed_points, smoothed_histogram
from histsim.plots.cuts import draw_histogram
from histsim.plots.style import BLACK, BLUE, GREY, PALE, VERMILION, styled

_MICRONS_PER_PIXEL = 0.107


@styled
def error_chart(errors: pd.DataFrame, noise: float) -> Figure:
    """Figure 1: a group of marks per distribution (row), with a mark per discretizer (column)."""
    figure = Figure(figsize=(8, 2.8))
    ax = figure.add_subplot(ylabel="error on held-out rows (%)")
    places, offsets = np.arange(len(errors)), np.linspace(-0.3, 0.3, errors.shape[1])
    for method, offset, marker in zip(errors, offsets, "osD^vP", strict=True):
        ax.plot(places + offset, 100 * errors[method], marker, label=method)
    ax.axhline(100 * noise, color=GREY, linestyle=":", label="label noise")
    ax.set_xticks(places, errors.index)
    ax.set_xticks(places[1:] - 0.5, minor=True)
    ax.grid(axis="x", which="minor", alpha=0.4)
    figure.legend(loc="outside upper center", ncols=4)
    return figure


@styled
def segmented_image(image: np.ndarray, thresholds: np.ndarray) -> Figure:
    """Figure 2: an image, its histogram with the thresholds, and the pixels of each segment."""
    figure = Figure(figsize=(8, 4.6))
    grid = figure.add_gridspec(2, len(thresholds) + 2)
    histogram = figure.add_subplot(grid[0, :], xlabel="grey level", ylabel="pixels")
    draw_histogram(histogram, image.ravel(), bins=64)
    histogram.plot(*smoothed_histogram(image.ravel(), 64), color=BLUE, label="smoothed")
    histogram.vlines(thresholds, 1, image.size, VERMILION, label="threshold")
    histogram.set(yscale="log", ylim=(10, image.size))
    histogram.yaxis.set_major_formatter("{x:,.0f}")
    histogram.legend()
    segment = thresholds.searchsorted(image, side="right")
    whole, *parts = (figure.add_subplot(grid[1, j]) for j in range(grid.ncols))
    panels = [(whole, image, "the image")]
    for code, ax in enumerate(parts):
        levels = image[segment == code]
        panels.append((ax, segment == code, f"levels {levels.min()} to {levels.max()}, in white"))
    height, width = np.multiply(image.shape, _MICRONS_PER_PIXEL)
    for ax, pixels, title in panels:  # every other pixel is drawn, to keep the file small
        ax.imshow(pixels[::2, ::2], "gray", interpolation="none", extent=(0, width, 0, height))
        ax.set(title=title, xlabel="µm", ylabel="µm")
    return figure


@styled
def fitted_segments(values: np.ndarray, cuts: np.ndarray, fits: list[tuple[str, Any]]) -> Figure:
    """Figure 3: a histogram cut into segments, each with a named distribution of SciPy's."""
    figure = Figure(figsize=(8, 2.4))
    ax = figure.add_subplot(xlabel="value", ylabel="rows")
    draw_histogram(ax, values, bins := 60)
    bar_width = np.ptp(values) / bins
    for segment, (name, fit) in enumerate(fits):
        part = values[cuts.searchsorted(values, side="right") == segment]
        x = np.linspace(part.min(), part.max(), 80)
        ax.plot(x, fit.pdf(x) * len(part) * bar_width, label=name)
    ax.vlines(cuts, 0, 1, BLACK, ":", label="cut", transform=ax.get_xaxis_transform())
    ax.legend(ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
    return figure


@styled
def plum_map(plums: pd.DataFrame, weight_cuts: np.ndarray, softness_cuts: np.ndarray) -> Figure:
    """The plums by weight and softness, in the boxes that the cuts make."""
    figure = Figure(figsize=(5.2, 3))
    ax = figure.add_subplot(xlabel="weight (g)", ylabel="softness", yticks=[1, 2, 3, 4])
    for (name, group), look in zip(plums.groupby("class"), [BLUE, "white"], strict=True):
        ax.scatter(group.weight, group.softness, 70, look, edgecolors=BLUE, label=name)
    for name, plum in plums.iterrows():
        ax.annotate(name, (plum.weight, plum.softness), (7, -3), textcoords="offset points")
    ax.vlines(weight_cuts, 0.5, 4.5, VERMILION, label="cut")
    ax.hlines(softness_cuts, 17, 64, VERMILION)
    ax.set(xlim=(17, 64), ylim=(0.5, 4.5))
    figure.legend(loc="outside upper center", ncols=3)
    return figure


@styled
def plum_valleys(numbers: pd.DataFrame, md: list[np.ndarray]) -> Figure:
    """The plums' two histograms, smoothed, with their valleys and their MD cuts."""
    figure = Figure(figsize=(6, 2.7))
    for ax, name, cuts in zip(figure.subplots(1, 2, sharey=True), numbers, md, strict=True):
        ax.hist(numbers[name], 4, color=PALE, edgecolor="white")
        ax.plot(*smoothed_histogram(numbers[name]), ".-", color=BLUE, label="smoothed")
        ax.vlines(cuts, 0, 3.3, VERMILION, label="MD cut")
        for valley in fixed_points(numbers[name]):
            ax.plot(valley.threshold, 0.8, "^", color=BLACK, label="valley")
        ax.set(xlabel=name, ylabel="plums", yticks=range(4))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
