"""General measures for matching vectors, categories, sets of features and labelled graphs."""

from histsim.matching.axioms import broken_axioms
from histsim.matching.graphs import graph_edit_cost
from histsim.matching.qualitative import (
    binary_coefficients,
    contingency,
    nominal_coefficients,
    ordinal_coefficients,
)
from histsim.matching.sets import tversky_contrast, tversky_ratio
from histsim.matching.vectors import (
    class_probabilities,
    correlation,
    mahalanobis,
    minkowski,
    scale,
    scatter,
)

__all__ = [
    "binary_coefficients",
    "broken_axioms",
    "class_probabilities",
    "contingency",
    "correlation",
    "graph_edit_cost",
    "mahalanobis",
    "minkowski",
    "nominal_coefficients",
    "ordinal_coefficients",
    "scale",
    "scatter",
    "tversky_contrast",
    "tversky_ratio",
]
