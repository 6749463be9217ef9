"""Figures. Each function returns a ``matplotlib.figure.Figure`` and leaves pyplot alone."""

from histsim.plots.circular import clocks as clocks
from histsim.plots.circular import moved_mass as moved_mass
from histsim.plots.circular import roses as roses
from histsim.plots.circular import similarity_matrix as similarity_matrix
from histsim.plots.cuts import cut_histograms as cut_histograms
from histsim.plots.rule_chart import rule_weights as rule_weights
from histsim.plots.style import save as save
